/* stream.h: streams and events, which put work in order.
 *
 * Work in a stream waits for the stream's earlier work. Work in the legacy default stream also
 * waits for the earlier work of every blocking stream, and the other way round.
 *
 * These functions take handles as the program gives them, and check them.
 */
#pragma once

#include "sim/runtime/queue/capture.h"
#include "sim/runtime/queue/timeline.h"

/* Handles of the default streams. NULL is the legacy one too. */
#define STREAM_LEGACY ((Stream *)1)
#define STREAM_PER_THREAD ((Stream *)2)

enum { STREAM_NON_BLOCKING = 1 };
enum { EVENT_BLOCKING_SYNC = 1, EVENT_DISABLE_TIMING = 2, EVENT_INTERPROCESS = 4 };

typedef struct streams Streams;
typedef struct event Event;

typedef struct stream {
    Context *context;
    uint32_t id; /* 0 for the legacy default stream; the others count up */
    unsigned flags;
    int priority;
    Task *last; /* or NULL */
    CaptureBranch branch;
    GHashTable *attributes; /* the values that the program has set, by id; or NULL */
} Stream;

Streams *streams_new(Context *context);

/* Call this after every stream's handle has been removed. */
void streams_free(Streams *streams);

Status stream_create(Context *context, unsigned flags, int priority, Stream **stream);
Status stream_destroy(Context *context, Stream *handle);

/* The stream that a handle stands for. */
Status stream_find(Context *context, Stream *handle, Stream **stream);

/* Queues work in a stream, or captures it. Graphs and events have functions of their own. */
Status stream_submit(Context *context, Stream *handle, const Work *work);

/* Submits a copy or a memset, and returns when CUDA would: as soon as pageable memory can be
 * reused, and if `synchronous`, once the host can see the result. */
Status stream_transfer(Context *context, Stream *handle, Work *work, bool synchronous);

Status stream_synchronize(Context *context, Stream *handle);
Status stream_query(Context *context, Stream *handle);
Status streams_synchronize_all(Context *context);

/* Captures into `graph`, after the nodes in `dependencies`; or into a new graph if `graph` is
 * NULL. */
Status stream_begin_capture(Context *context, Stream *handle, CaptureMode mode, Graph *graph,
                            Node *const *dependencies, size_t count);

Status event_create(Context *context, unsigned flags, Event **event);

/* cudaEventRecord and cudaStreamWaitEvent. In a capture, an `external` record or wait becomes a
 * node instead of an edge. */
Status event_record(Context *context, Event *event, Stream *handle, bool external);
Status event_enqueue_wait(Context *context, Event *event, Stream *handle, bool external);

Status event_synchronize(Context *context, Event *event);
Status event_query(Context *context, Event *event);

/* The simulated time between two events. */
Status event_elapsed(Context *context, Event *start, Event *end, float *milliseconds);

/* For a graph's event nodes: these get and set the task whose end completes an event. It is NULL
 * for an event that has not been recorded. */
Task *event_task(const Event *event);
void event_set_task(Event *event, Task *task);

/* Makes the stream's later work wait for `earlier`, which may be NULL, by queueing an empty
 * task. */
Status stream_wait_for_task(Stream *stream, Task *earlier);
