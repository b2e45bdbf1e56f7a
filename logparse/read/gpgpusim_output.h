/* gpgpusim_output.h: what GPGPU-Sim 3 and 4 print on their standard output.
 *
 * The output starts with the options, and has a block of statistics for each time that a kernel
 * ended. That block covers the cycles since the one before, and names the kernels that started
 * blocks in them. So with concurrent kernels it can have several names, or none.
 */
#pragma once

#include "logparse/read/sample_times.h"

typedef struct gpgpusim_output {
    char *path;
    GArray *launches;  /* ReportedLaunch */
    GString *options;  /* as a gpgpusim.config has them */
    GPtrArray *doubts; /* a warning for each thing that is lost or cannot be told apart */
    char *failure;     /* the line that says why the simulator gave up, or NULL */
    /* The largest request and reply of global memory, by the network's traffic; or NAN. */
    double transaction_bytes, l2_access_bytes;
} GpgpusimOutput;

/* Whether the file is such an output, by its start. */
bool gpgpusim_output_recognize(const char *path);

/* Reads a file that holds all or part of the output. It has no launches if it is some other file.
 */
GpgpusimOutput *gpgpusim_output_read(const char *path);

/* The launches in a table with the columns kernel, cycles and, optionally, thread_instructions. */
GpgpusimOutput *gpgpusim_read_kernels_csv(const char *path, GError **error);

/* Gives the run the counters that the output prints. The run has just the output's launches. */
void gpgpusim_output_add_counters(const GpgpusimOutput *output, Run *run);

void gpgpusim_output_free(GpgpusimOutput *output);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GpgpusimOutput, gpgpusim_output_free)
