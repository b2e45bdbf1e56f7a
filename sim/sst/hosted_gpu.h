/* hosted_gpu.h: a GPU whose clock and memory system belong to a host simulator.
 *
 * This is the part that warpsim.h's interface and balar's share. No call blocks: work is queued,
 * time passes only in hosted_tick, and completion callbacks tell the host when work has ended.
 */
#pragma once

#include "sim/runtime/queue/stream.h"
#include "sim/sst/external_memory.h"

typedef struct hosted_gpu {
    Settings *settings;
    Context *context; /* always locked */
    HostPort link;
    GHashTable *files;       /* the Modules of each file that is loaded, by its path */
    bool names_run;          /* the run is to be named after the first file that is loaded */
    GQueue completions;      /* callbacks that are waiting for their tasks */
    bool may_have_completed; /* a callback may be due */
} HostedGpu;

/* Takes ownership of the settings, whose config must have been through
 * external_memory_adapt_config. With `names_run`, the first file that is loaded replaces their
 * command and folder. The GPU lasts as long as the process. */
HostedGpu *hosted_new(Settings *settings, bool names_run,
                      bool (*send)(void *user, const WarpsimRequest *request), void *user,
                      GError **error);

/* Prints what went wrong, and marks the run as failed. Returns `status`. */
Status hosted_fail(HostedGpu *hosted, Status status, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* These load `file` unless it is loaded already. They report a missing symbol with hosted_fail. */
Status hosted_load(HostedGpu *hosted, const char *file);
Status hosted_function(HostedGpu *hosted, const char *file, const char *symbol,
                       Function **function);
Status hosted_variable(HostedGpu *hosted, const char *file, const char *symbol,
                       const Variable **variable);

/* Starts the run and its clock, unless they have started. Call it before queueing work other than
 * by the functions below. */
Status hosted_open_device(HostedGpu *hosted);

/* The device address. 0 if `size` is 0, or if the allocation failed, which is reported. */
uint64_t hosted_allocate(HostedGpu *hosted, size_t size);

/* Each queues work, or reports why it cannot. A free waits for all the work that is queued. */
Status hosted_free(HostedGpu *hosted, void *pointer);
Status hosted_launch(HostedGpu *hosted, Stream *stream, Launch launch, void *const *arguments);
Status hosted_copy(HostedGpu *hosted, Stream *stream, void *to, const void *from, size_t size,
                   Direction direction);
Status hosted_fill(HostedGpu *hosted, Stream *stream, void *to, uint8_t value, size_t size);

/* The last task of a stream; NULL if it has none, or if the handle is not a stream. */
Task *hosted_last_task(const HostedGpu *hosted, Stream *stream);

typedef void CompletionFn(void *data);

/* Once `task` is done, a later tick calls `function` with a copy of the `size` bytes at `data`. A
 * NULL task counts as done. Callbacks that are due in the same tick run in the order that they were
 * added. */
void hosted_on_completion(HostedGpu *hosted, Task *task, CompletionFn *function, const void *data,
                          size_t size);

/* The task that the most recently added callback is waiting for, or NULL. */
Task *hosted_last_awaited(HostedGpu *hosted);

bool hosted_is_idle(const HostedGpu *hosted);

/* Runs one cycle, offers the host its requests, and runs the callbacks that are due. */
void hosted_tick(HostedGpu *hosted);

/* Takes the host's answer to a request. A token that is not in flight stops the context with an
 * error. */
bool hosted_answer(HostedGpu *hosted, uint64_t token);

/* Completes the run. If a kernel is still running, the run fails with `unfinished` as its cause. */
void hosted_finish(HostedGpu *hosted, const char *unfinished);
