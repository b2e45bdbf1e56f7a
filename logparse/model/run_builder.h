/* run_builder.h: how the readers fill in a Run. Nothing outside logparse/read needs this. */
#pragma once

#include "logparse/model/run.h"

/* Adds a message to run->warnings; past MAX_WARNINGS, it is only counted. The arguments may
 * include paths. */
void run_warn(Run *run, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Takes the metric. */
void run_add_metric(Run *run, Metric *metric);

/* Appends a timed launch that has no counters yet. Takes `kernel`, its name; with NULL, it is
 * called "kernel N". */
Launch *run_add_launch(Run *run, char *kernel);

void run_add_counter(Run *run, const char *name, const char *unit, const char *group,
                     const char *meaning);

/* Forgets launches, kernels, copies and counters, so that they can be read again. */
void run_clear_launches(Run *run);

/* Call this once launches and samples have their times. It finds each launch's samples, groups
 * the launches into kernels, and sums the totals. */
void run_finish_launches(Run *run);
