/* gpgpusim.h: make a run of a folder that GPGPU-Sim ran in, or of a log or an output alone. */
#pragma once

#include "logparse/model/run.h"

#define GPGPUSIM_LOG_PREFIX "gpgpusim_visualizer"
#define GPGPUSIM_INST_STATS "gpgpu_inst_stats.txt"

/* Sets run->files.log to the newest log in the folder. A folder with statistics per line, or the
 * simulator's output, does not need one. */
bool gpgpusim_find_log(Run *run, GError **error);

/* Call this once the log is read. It finds the files beside the log, and from all of them the
 * run's launches, with their names and counters. `has_times` is what sample_times_read()
 * returned. */
void gpgpusim_find_launches(Run *run, bool has_times);
