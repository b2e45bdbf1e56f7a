/* gpgpusim_report.h: what GPGPU-Sim prints and leaves in the working directory, for its scripts.
 *
 * A block of statistics follows each launch on stdout, in the forms that Accel-Sim's get_stats.py
 * matches. docs/from-gpgpusim.md says what each figure is here.
 */
#pragma once

#include "sim/stats/recorder.h"

typedef struct gpgpusim_report GpgpusimReport;

/* Prints the line that names the simulator. The report keeps `config`. */
GpgpusimReport *gpgpusim_report_new(const Config *config);

/* Starts reporting the launches that `recorder` writes to `folder`. The PTX file in the working
 * directory is named after `program`. */
void gpgpusim_report_follow(GpgpusimReport *report, Recorder *recorder, const char *folder,
                            const char *program);

typedef enum { RUN_END_NORMAL, RUN_END_CYCLE_LIMIT, RUN_END_FAILURE } RunEnd;

/* Completes the files, prints the last lines and frees the report. Fails if a file could not be
 * written. Scripts recognise a finished run by its last line, so a failed run does not print it. */
bool gpgpusim_report_finish(GpgpusimReport *report, RunEnd ending, GError **error);
