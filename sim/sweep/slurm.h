/* slurm.h: runs a sweep's jobs as a Slurm job array.
 *
 * The nodes must see warpsim, the programs and the sweep's folder under the same paths. They
 * communicate with the waiting process only through the files in that folder.
 */
#pragma once

#include "sim/sweep/progress.h"

typedef struct slurm_options {
    const char *warpsim;   /* the program's own path */
    unsigned max_parallel; /* the most tasks to run at once, or 0 */
    bool wait;
} SlurmOptions;

/* Fails if Slurm's commands are not installed. */
bool slurm_check(GError **error);

/* Submits the due runs, after waiting for any array that this folder already has in the queue.
 * While it waits, SIGINT cancels the array, and other signals to stop leave the array running. */
bool slurm_run(SweepProgress *progress, const SlurmOptions *options, Signals *signals,
               GError **error);

/* The work of one array task: its share of the runs that the file `tasks` lists. */
bool slurm_do_task(const char *tasks, Signals *signals, GError **error);
