/* stream.h: streams and events, which put work in order.
 *
 * Work in a stream follows the stream's earlier work. Work in the legacy default stream also
 * follows that of every blocking stream, and the other way round.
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
    GHashTable *attributes; /* those that are only kept: their values, by id; or NULL */
} Stream;

Streams *streams_new(Context *context);

/* Once every stream's handle is removed. */
void streams_free(Streams *streams);

Status stream_create(Context *context, unsigned flags, int priority, Stream **stream);
Status stream_destroy(Context *context, Stream *handle);

/* The stream that a handle stands for. */
Status stream_find(Context *context, Stream *handle, Stream **stream);

/* Queues work, or captures it. Not for graphs and events. */
Status stream_submit(Context *context, Stream *handle, const Work *work);

/* The same for a copy or a memset. It returns when CUDA would: as soon as pageable memory can be
 * reused, and if `synchronous`, once the host can see the result. */
Status stream_transfer(Context *context, Stream *handle, Work *work, bool synchronous);

Status stream_synchronize(Context *context, Stream *handle);
Status stream_query(Context *context, Stream *handle);
Status streams_synchronize_all(Context *context);

/* Captures into `graph` after `before`, or into a new graph if that is NULL. */
Status stream_begin_capture(Context *context, Stream *handle, CaptureMode mode, Graph *graph,
                            Node *const *dependencies, size_t count);

Status event_create(Context *context, unsigned flags, Event **event);

/* In a capture, an `external` record or wait becomes a node instead of an edge. */
Status event_record(Context *context, Event *event, Stream *handle, bool external);
Status event_enqueue_wait(Context *context, Event *event, Stream *handle, bool external);

Status event_synchronize(Context *context, Event *event);
Status event_query(Context *context, Event *event);

/* In simulated milliseconds. */
Status event_elapsed(Context *context, Event *start, Event *end, float *milliseconds);

/* For a graph's nodes: the task that a live event stands for, which may be NULL, and a new one. */
Task *event_task(const Event *event);
void event_set_task(Event *event, Task *task);

/* For a graph's launch: queues an empty task that also follows `earlier`, which may be NULL. */
Status stream_wait_for_task(Stream *stream, Task *earlier);
