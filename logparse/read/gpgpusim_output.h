/* gpgpusim_output.h: what GPGPU-Sim's other files say about a run.
 *
 * Its log has no kernel names, no ends of kernels and no description of the machine. Its standard
 * output has the first two, if the user kept it, and gpgpusim.config the last.
 */
#pragma once

#include "logparse/read/sample_times.h"

/* An empty array of ReportedLaunch. */
GArray *reported_launches_new(void);

/* The launches in a file that holds all or part of the simulator's output; none if it is some
 * other file. */
GArray *gpgpusim_read_output(const char *path);

/* The launches in a table with the columns kernel, cycles and, optionally, thread_instructions. */
GArray *gpgpusim_read_kernels_csv(const char *path, GError **error);

/* Fills in run->config, and what it tells of run->gpu. */
bool gpgpusim_read_config(Run *run, const char *path, GError **error);
