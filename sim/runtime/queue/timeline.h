/* timeline.h: runs tasks in simulated time. A task is queued work with its dependencies.
 *
 * Simulated time passes only while the program waits for the device or polls it, and the host's own
 * code takes none. So the same calls give the same times, however fast the host is.
 *
 * Host functions run on a thread of their own while time stands still. One that takes over a second
 * of the host's time may be waiting for the program, so other work then goes on without it.
 */
#pragma once

#include "sim/runtime/queue/work.h"

typedef struct timeline Timeline;
typedef struct task Task;

/* The number by which hooks know a task, from 1. It is 0 for a task that they did not number. */
typedef uint64_t TaskNumber;

typedef struct queued_task {
    const Work *work;
    uint32_t stream;
    int priority;
    const GArray *after; /* the TaskNumbers of all its dependencies, even finished ones; or NULL */
} QueuedTask;

typedef struct timeline_hooks {
    /* Returns the number by which the other hooks will name the task. */
    TaskNumber (*queued)(void *user, const QueuedTask *task);
    void (*starting)(void *user, TaskNumber task, const Work *work);
    /* Before and after a copy or a memset moves its bytes. `copying` may change the addresses. */
    void (*copying)(void *user, TaskNumber task, Transfer *transfer);
    void (*copied)(void *user, TaskNumber task, const Transfer *transfer);
    void (*ending)(void *user, TaskNumber task, const Work *work);

    /* The timeline is about to run, within a CUDA call or else in the background. */
    void (*resuming)(void *user, bool in_background);
    /* Before and after each step that starts a task or runs the device. */
    void (*stepping)(void *user);
    void (*stepped)(void *user);
    /* The program now knows that a task is done, or that at most `pending` tasks are left. */
    void (*waited)(void *user, TaskNumber task);
    void (*drained)(void *user, unsigned pending);
} TimelineHooks;

Timeline *timeline_new(Context *context);

/* Create a task, add its dependencies and commit it, all without releasing the lock. The task keeps
 * a copy of the work. Child graphs, event records and event waits count as empty work here. */
Task *task_new(const Work *work, uint32_t stream, int priority);
void task_depend_on(Task *task, Task *earlier); /* `earlier` may be NULL */
void task_commit(Timeline *timeline, Task *task);

/* For replays: the program queued this task so many cycles before the timeline's present. */
void task_backdate(Task *task, Cycle cycles);

Task *task_ref(Task *task);
void task_unref(Task *task);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Task, task_unref)

/* Replaces the reference in `place` with one to `task`. Either task may be NULL. */
void task_assign(Task **place, Task *task);

bool task_is_done(const Task *task);
Cycle task_end(const Task *task);

/* The next four return the context's sticky status. A NULL task counts as done. */

/* Runs until the task is done. */
Status timeline_wait(Timeline *timeline, Task *task);

/* Runs until every task is done. */
Status timeline_drain(Timeline *timeline);

/* Runs while too many tasks are pending, as a real launch queue blocks when it is full. */
Status timeline_make_room(Timeline *timeline);

/* Runs for a short simulated time, which doubles, up to a limit, with each poll that fails. Returns
 * STATUS_NOT_READY if the task is not done by then. */
Status timeline_poll(Timeline *timeline, Task *task);

/* Does the next thing that is due by the cycle `until`; false if there is none. For replays. */
bool timeline_step(Timeline *timeline, Cycle until);

Cycle timeline_now(const Timeline *timeline);

/* The cycle that the program's own calls have reached, steps in the background aside. */
Cycle timeline_program_time(const Timeline *timeline);

unsigned timeline_pending(const Timeline *timeline);

/* Whether the program could be waiting for pending work without a CUDA call: for a host function,
 * or for a write to memory that it can read. False while a call is running the timeline. */
bool timeline_may_be_awaited(const Timeline *timeline);

/* Takes one short step between such a program's calls; false if there is none to take. If this
 * changes when later work starts, the user is warned that times depend on the host. */
bool timeline_step_in_background(Timeline *timeline);

/* Whether the calling thread is the one that runs host functions. */
bool timeline_in_host_function(const Timeline *timeline);
