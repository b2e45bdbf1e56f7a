/* sample_times.h: when each sample of a log was taken, and which launches the log went through.
 *
 * warpsim's log gives each sample's cycle. GPGPU-Sim's gives only the cycles since the last
 * launch, at multiples of the interval, and has no sample when a kernel ends. There a launch
 * shows as a segment of samples whose cycle count keeps rising, and its length is known only to
 * the interval. Where other files report the true launches, those are matched to the segments by
 * the number of instructions that ran before them.
 */
#pragma once

#include "logparse/model/run.h"

/* A launch as GPGPU-Sim's output or a kernels.csv reports it. What they leave out is NAN. */
typedef struct reported_launch {
    char *symbol; /* NULL if it has no name. Concurrent kernels have several, a line each */
    double start_cycle, cycles;
    double instructions_before, instructions;
    unsigned stream, grid[3], block[3]; /* 0 where unknown */
    Counters *counters;                 /* or NULL */
} ReportedLaunch;

/* Sets `restart` in each sample that is the first of a launch. If the log has each sample's
 * cycle, as warpsim's does, also sets the samples' times, and returns true. */
bool sample_times_read(Run *run);

/* For a log that has its samples' times: adds a launch for each segment. */
void sample_times_add_launches(Run *run);

/* For a GPGPU-Sim log: adds its launches, and gives its samples their times. `reported` holds
 * some or all of the launches, in order. If they contradict the log, they are ignored and the
 * result is false. */
bool sample_times_merge_launches(Run *run, const GArray *reported);
