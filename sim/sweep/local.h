/* local.h: runs a sweep's jobs on this machine. */
#pragma once

#include "sim/sweep/progress.h"

/* Runs the due jobs, `max_parallel` at once, until all are done or a signal asks to stop. `lock` is
 * the descriptor that locks the sweep's folder. Workers close it, so the lock ends with this
 * process. */
bool local_run(SweepProgress *progress, unsigned max_parallel, int lock, Signals *signals,
               GError **error);
