/* run_builder.h: how the readers fill in a Run. Nothing outside logparse/read needs this. */
#pragma once

#include "logparse/model/run.h"

void run_warn(Run *run, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Takes the metric. */
void run_add_metric(Run *run, Metric *metric);

/* A timed launch with no counters, at the end of the run's. Takes `kernel`; NULL numbers it. */
Launch *run_add_launch(Run *run, char *kernel);

void run_add_counter(Run *run, const char *name, const char *unit, const char *group,
                     const char *meaning);

/* Forgets launches, kernels, copies and counters, so that they can be read again. */
void run_clear_launches(Run *run);

/* Once launches and samples have their times: ties them together, and sums kernels and totals. */
void run_finish_launches(Run *run);
