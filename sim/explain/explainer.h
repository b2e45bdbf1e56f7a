/* explainer.h: --explain, which measures what each suspected fault of the longest kernels costs.
 *
 * Which kernels are longest is known only at the end, and their suspects only once they have run.
 * So a snapshot is taken before a few launches of each kernel, and one of them is kept. When the
 * program ends, that launch is simulated again from its snapshot, once as it was and once for each
 * suspect. The program's own simulation is never touched.
 */
#pragma once

#include "sim/gpu/gpu.h"

typedef struct explainer Explainer;

/* Of the options, it uses `threads`, `interrupted` and `warn`. It must outlive the last launch. */
Explainer *explainer_new(Gpu *gpu, const Config *config, const GpuOptions *options,
                         const AddressSpace *memory, Recorder *recorder);
void explainer_free(Explainer *explainer);

/* Call this just before each gpu_launch. */
void explainer_note_launch(Explainer *explainer, const LaunchRequest *request);

/* Runs the experiments, and gives their results to the recorder. Returns the largest gains as text
 * for the console, which the caller frees. */
char *explainer_run(Explainer *explainer);
