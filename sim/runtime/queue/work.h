/* work.h: one operation that a program asks of the GPU, such as a launch or a copy.
 *
 * Work has been checked, and holds all that it needs to run later. The same value is queued in a
 * stream or kept in a graph's node, whichever API call it came from.
 */
#pragma once

#include "sim/runtime/memory/buffer.h"
#include "sim/runtime/memory/transfer.h"
#include "sim/runtime/queue/launch.h"

/* As cudaGraphNodeType. */
typedef enum {
    WORK_LAUNCH,
    WORK_COPY,
    WORK_MEMSET,
    WORK_HOST_CALL,
    WORK_GRAPH,
    WORK_EMPTY,
    WORK_WAIT,
    WORK_RECORD,
    WORK_ALLOCATE = 10,
    WORK_FREE,
} WorkKind;

typedef void HostFunction(void *user);
typedef void StreamCallback(void *stream, Status status, void *user);

/* Either `function` or `callback` is set, except in a replay, which has neither. After a kernel's
 * fault, a callback is still called and a function is not. */
typedef struct host_call {
    HostFunction *function;
    StreamCallback *callback;
    void *stream; /* as the program named it */
    void *user;
} HostCall;

typedef struct work {
    WorkKind kind;
    union {
        Launch launch;
        Transfer transfer; /* WORK_COPY and WORK_MEMSET */
        HostCall host_call;
        Buffer *buffer;      /* WORK_ALLOCATE */
        void *pointer;       /* WORK_FREE */
        struct graph *graph; /* WORK_GRAPH */
        struct event *event; /* WORK_WAIT and WORK_RECORD */
    };
} Work;

/* Returns a copy with its own references to whatever the work holds: a launch's module and
 * arguments, a copy's staged data, or a buffer. */
Work work_copy(const Work *work);

/* Drops those references, and leaves empty work. */
void work_clear(Work *work);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Work, work_clear)

/* Notes what queued work changes at once for the program's later calls, before it has run. */
void work_note_queued(Context *context, const Work *work);

#define NO_WORK ((Work){.kind = WORK_EMPTY})

/* Each of these fills in `work`, which the caller clears, or fails and leaves it alone. */
Status work_launch(const Context *context, Launch launch, void *const *arguments,
                   void *const *extra, Work *work);
Status work_transfer(const Context *context, CopyRegion to, CopyRegion from, Extent extent,
                     Direction direction, Work *work);
Status work_memset(const Context *context, CopyRegion to, Extent extent, uint32_t value,
                   uint32_t value_bytes, Work *work);
Status work_host_call(HostCall call, Work *work);
Status work_free(const Context *context, void *pointer, Work *work);
