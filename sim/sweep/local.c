/* local.c: each run has a worker, a fork of this process that does what a Slurm task would.
 *
 * A worker is in a process group of its own and gets SIGTERM when its parent dies. So however the
 * sweep ends, even by kill -9, the workers live just long enough to stop their runs.
 */
#include "sim/sweep/local.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define TICK_SECONDS 0.5

typedef struct worker {
    pid_t process;
    SweepJob *job;
} Worker;

static G_NORETURN void run_worker(const SweepTask *task, pid_t parent, int lock, Signals *signals)
{
    close(lock);
    setpgid(0, 0);
    signal(SIGTTOU, SIG_IGN); /* it may have an error to print, from the background */
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    g_autoptr(GError) error = NULL;
    if (getppid() == parent && !task_run(task, signals, &error))
        console_say("%s", error->message);
    _exit(error ? EXIT_FAILURE : EXIT_SUCCESS);
}

static bool start_worker(GArray *workers, SweepJob *job, int lock, Signals *signals, GError **error)
{
    if (!progress_reset_job(job, error))
        return false;
    pid_t parent = getpid();
    fflush(NULL);
    Worker worker = {fork(), job};
    if (worker.process == 0)
        run_worker(&job->task, parent, lock, signals);
    if (worker.process < 0)
        return fail_errno(error, "cannot start a run");
    g_array_append_val(workers, worker);
    return true;
}

static void reap(GArray *workers, SweepProgress *progress)
{
    for (unsigned i = 0; i < workers->len;) {
        const Worker *worker = &g_array_index(workers, Worker, i);
        if (waitpid(worker->process, NULL, WNOHANG) == 0) {
            i++;
            continue;
        }
        progress_check(progress, worker->job);
        g_array_remove_index(workers, i);
    }
}

bool local_run(SweepProgress *progress, unsigned max_parallel, int lock, Signals *signals,
               GError **error)
{
    g_autoptr(GArray) workers = g_array_new(false, false, sizeof(Worker));
    const GPtrArray *due = progress->due;
    bool ok = true;
    for (unsigned next = 0;;) {
        while (ok && !signals->stop && next < due->len && workers->len < max_parallel)
            ok = start_worker(workers, due->pdata[next++], lock, signals, error);
        if (workers->len == 0)
            return ok;
        progress_tick(progress, workers->len);
        signals_wait(signals, TICK_SECONDS);
        for (unsigned i = 0; signals->stop && i < workers->len; i++)
            kill(g_array_index(workers, Worker, i).process, SIGTERM);
        reap(workers, progress);
    }
}
