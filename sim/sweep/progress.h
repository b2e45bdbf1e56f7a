/* progress.h: tracks the runs that are due, and reports each as it finishes. */
#pragma once

#include "sim/runtime/process/console.h"
#include "sim/sweep/plan.h"

typedef struct sweep_progress {
    const SweepPlan *plan;
    GPtrArray *due; /* of SweepJob */
    unsigned finished;
    double began;
    bool table_is_behind;
    double next_table; /* the earliest time to write results.csv again */
    Console console;
} SweepProgress;

SweepProgress progress_begin(const SweepPlan *plan, bool retry);
void progress_end(SweepProgress *progress);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SweepProgress, progress_end)

/* Removes the outcome of an earlier try, in memory and on disk. Call it before starting the job. */
bool progress_reset_job(SweepJob *job, GError **error);

/* Reads the job's outcome. If it has one, prints a line and returns true. */
bool progress_check(SweepProgress *progress, SweepJob *job);

/* Redraws the line on a terminal, and now and then brings results.csv up to date. */
void progress_tick(SweepProgress *progress, unsigned running);

/* Counts the selected runs by how they ended, and lists those that went wrong. Returns whether
 * all are complete. */
bool progress_summarize(const SweepPlan *plan, const char *folder_name);
