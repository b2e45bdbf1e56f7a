/* task.h: one run of a sweep, from its command to its outcome.
 *
 * The same function does a run on this machine and on a Slurm node. It needs only the SweepTask,
 * and leaves three things: the run folder RUN, the output RUN.log and the outcome RUN.json.
 */
#pragma once

#include "sim/sweep/outcome.h"
#include "sim/sweep/signals.h"

typedef struct sweep_task {
    char *run;         /* the run folder, as an absolute path */
    char *directory;   /* to run in */
    char **command;    /* warpsim's own path, and its arguments */
    char **inputs;     /* the files whose digests are in the run's name */
    char *stamp;       /* their task_stamp when those digests were taken */
    char *simulator;   /* identifies the build of warpsim, for the outcome */
    double time_limit; /* in seconds, or 0 */
    bool prune;
} SweepTask;

void task_clear(SweepTask *task);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SweepTask, task_clear)

/* A task as one line of text, and back again. */
char *task_pack(const SweepTask *task);
bool task_unpack(const char *packed, SweepTask *task, GError **error);

/* A text that changes when any of the files is written or replaced. */
char *task_stamp(char *const *paths);

/* Does the run and writes its outcome, unless it has one already. Waits for any other process that
 * is doing the same run. A run that fails is no error here, and one that is stopped by a signal
 * leaves no outcome. */
bool task_run(const SweepTask *task, Signals *signals, GError **error);

/* Removes the bulky files of a run, and keeps its totals, its lines and its sources. */
bool task_prune(const char *run, GError **error);
