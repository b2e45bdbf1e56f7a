/* stream.c: the entry points for streams, their capture, events and host functions. */
#include "sim/api/entry.h"
#include "sim/api/graph.h"
#include "sim/api/launch.h"

enum { FLAG_EXTERNAL = 1, SET_CAPTURE_DEPENDENCIES = 1 };

/* Replaces the handle in `stream` with its Stream, and then evaluates the expression. */
#define WITH_STREAM(...) THEN(stream_find(context, STREAM(stream), &stream), __VA_ARGS__)

RUNTIME_API(cudaStreamCreate, (Stream * *stream), stream_create(context, 0, 0, stream))
BOTH(API, cudaStreamCreateWithFlags, cuStreamCreate, (Stream * *stream, unsigned flags),
     stream_create(context, flags, 0, stream))
BOTH(API, cudaStreamCreateWithPriority, cuStreamCreateWithPriority,
     (Stream * *stream, unsigned flags, int priority),
     stream_create(context, flags, priority, stream))
BOTH(API, cudaStreamDestroy, cuStreamDestroy_v2, (Stream * stream), stream_destroy(context, stream))
DRIVER_API(cuStreamDestroy, (Stream * stream), stream_destroy(context, stream))

BOTH(ASYNC, cudaStreamSynchronize, cuStreamSynchronize, (Stream * stream),
     stream_synchronize(context, STREAM(stream)))
BOTH(ASYNC, cudaStreamQuery, cuStreamQuery, (Stream * stream),
     stream_query(context, STREAM(stream)))
BOTH(ASYNC, cudaStreamGetFlags, cuStreamGetFlags, (Stream * stream, unsigned *flags),
     WITH_STREAM(GIVE(flags, stream->flags)))
BOTH(ASYNC, cudaStreamGetPriority, cuStreamGetPriority, (Stream * stream, int *priority),
     WITH_STREAM(GIVE(priority, stream->priority)))
BOTH(ASYNC, cudaStreamGetId, cuStreamGetId, (Stream * stream, unsigned long long *id),
     WITH_STREAM(GIVE(id, stream->id)))
BOTH(ASYNC, cudaStreamGetDevice, cuStreamGetDevice, (Stream * stream, int *device),
     WITH_STREAM(GIVE(device, 0)))

/* Only a stream's priority affects the model. Its other attributes are stored to be read back. */

static Status get_attribute(const Stream *stream, int id, LaunchValue *value)
{
    if (id == LAUNCH_PRIORITY)
        return GIVE(value, (LaunchValue){.number = stream->priority});
    const LaunchValue *kept =
        stream->attributes ? g_hash_table_lookup(stream->attributes, GINT_TO_POINTER(id)) : NULL;
    return GIVE(value, kept ? *kept : (LaunchValue){.bytes = {0}});
}

static Status set_attribute(Stream *stream, int id, const LaunchValue *value)
{
    if (!value)
        return STATUS_INVALID_VALUE;
    launch_warn_if_ignored(id, value);
    if (id == LAUNCH_PRIORITY)
        stream->priority = CLAMP(value->number, HIGHEST_PRIORITY, 0);
    if (!stream->attributes)
        stream->attributes = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_hash_table_insert(stream->attributes, GINT_TO_POINTER(id), g_memdup2(value, sizeof *value));
    return STATUS_OK;
}

static Status copy_attributes(Context *context, Stream *stream, Stream *from)
{
    TRY(stream_find(context, from, &from));
    for (int id = 1; id <= LAUNCH_MEMORY_DOMAIN; id++) {
        LaunchValue value;
        TRY(get_attribute(from, id, &value));
        TRY(set_attribute(stream, id, &value));
    }
    return STATUS_OK;
}

BOTH(ASYNC, cudaStreamCopyAttributes, cuStreamCopyAttributes, (Stream * stream, Stream *from),
     WITH_STREAM(copy_attributes(context, stream, STREAM(from))))
BOTH(ASYNC, cudaStreamGetAttribute, cuStreamGetAttribute,
     (Stream * stream, int id, LaunchValue *value), WITH_STREAM(get_attribute(stream, id, value)))
BOTH(ASYNC, cudaStreamSetAttribute, cuStreamSetAttribute,
     (Stream * stream, int id, const LaunchValue *value),
     WITH_STREAM(set_attribute(stream, id, value)))

/* ---- Host functions ---- */

static Status submit_host_call(Context *context, Stream *stream, HostCall host_call)
{
    g_auto(Work) work = NO_WORK;
    TRY(work_host_call(host_call, &work));
    return stream_submit(context, stream, &work);
}

BOTH(ASYNC, cudaLaunchHostFunc, cuLaunchHostFunc,
     (Stream * stream, HostFunction *function, void *user),
     submit_host_call(context, STREAM(stream), (HostCall){function, NULL, stream, user}))
BOTH(ASYNC, cudaStreamAddCallback, cuStreamAddCallback,
     (Stream * stream, StreamCallback *callback, void *user, unsigned flags),
     THEN(check_flags(flags, 0),
          submit_host_call(context, STREAM(stream), (HostCall){NULL, callback, stream, user})))

/* ---- Events ---- */

RUNTIME_API(cudaEventCreate, (Event * *event), event_create(context, 0, event))
BOTH(API, cudaEventCreateWithFlags, cuEventCreate, (Event * *event, unsigned flags),
     event_create(context, flags, event))
BOTH(API, cudaEventDestroy, cuEventDestroy_v2, (Event * event),
     handle_remove(context, HANDLE_EVENT, event))
DRIVER_API(cuEventDestroy, (Event * event), handle_remove(context, HANDLE_EVENT, event))
BOTH(ASYNC, cudaEventRecord, cuEventRecord, (Event * event, Stream *stream),
     event_record(context, event, STREAM(stream), false))
BOTH(ASYNC, cudaEventRecordWithFlags, cuEventRecordWithFlags,
     (Event * event, Stream *stream, unsigned flags),
     THEN(check_flags(flags, FLAG_EXTERNAL), event_record(context, event, STREAM(stream), flags)))
BOTH(ASYNC, cudaStreamWaitEvent, cuStreamWaitEvent, (Stream * stream, Event *event, unsigned flags),
     THEN(check_flags(flags, FLAG_EXTERNAL),
          event_enqueue_wait(context, event, STREAM(stream), flags)))
BOTH(API, cudaEventSynchronize, cuEventSynchronize, (Event * event),
     event_synchronize(context, event))
BOTH(API, cudaEventQuery, cuEventQuery, (Event * event), event_query(context, event))
BOTH(API, cudaEventElapsedTime, cuEventElapsedTime, (float *time, Event *start, Event *end),
     event_elapsed(context, start, end, time))
BOTH(API, cudaEventElapsedTime_v2, cuEventElapsedTime_v2, (float *time, Event *start, Event *end),
     event_elapsed(context, start, end, time))

/* ---- Capture ---- */

static Status exchange_capture_mode(Context *context, CaptureMode *mode)
{
    if (!mode || *mode > CAPTURE_RELAXED)
        return STATUS_INVALID_VALUE;
    HostThread *thread = context_thread(context);
    CaptureMode old = thread->capture_mode;
    thread->capture_mode = *mode;
    *mode = old;
    return STATUS_OK;
}

static Status get_capture_info(const Stream *stream, CaptureState *state, unsigned long long *id,
                               Graph **graph, Node ***dependencies, const EdgeData **edge_data,
                               size_t *count)
{
    const CaptureBranch *branch = &stream->branch;
    if (stream->id == 0 && capture_blocks_legacy(stream->context, false))
        return STATUS_CAPTURE_IMPLICIT;
    if (branch->capture) {
        GIVE_IF_WANTED(id, branch->capture->id);
        GIVE_IF_WANTED(graph, branch->capture->graph);
        GIVE_IF_WANTED(dependencies, (Node **)branch->dependencies->pdata);
        GIVE_IF_WANTED(edge_data, NULL);
        GIVE_IF_WANTED(count, branch->dependencies->len);
    }
    return GIVE(state, capture_state(branch));
}

BOTH(ASYNC, cudaStreamBeginCapture, cuStreamBeginCapture_v2, (Stream * stream, CaptureMode mode),
     stream_begin_capture(context, STREAM(stream), mode, NULL, NULL, 0))
DRIVER_ASYNC(cuStreamBeginCapture, (Stream * stream),
             stream_begin_capture(context, STREAM(stream), CAPTURE_GLOBAL, NULL, NULL, 0))
BOTH(ASYNC, cudaStreamBeginCaptureToGraph, cuStreamBeginCaptureToGraph,
     (Stream * stream, Graph *graph, Node *const *dependencies, const EdgeData *edge_data,
      size_t count, CaptureMode mode),
     handle_find(context, HANDLE_GRAPH, graph) && !graph->owned
         ? THEN(accept_edge_data(edge_data, count),
                stream_begin_capture(context, STREAM(stream), mode, graph, dependencies, count))
         : STATUS_INVALID_VALUE)
BOTH(ASYNC, cudaStreamEndCapture, cuStreamEndCapture, (Stream * stream, Graph **graph),
     WITH_STREAM(capture_end(context, &stream->branch, graph)))
BOTH(API, cudaThreadExchangeStreamCaptureMode, cuThreadExchangeStreamCaptureMode,
     (CaptureMode * mode), exchange_capture_mode(context, mode))

BOTH(ASYNC, cudaStreamIsCapturing, cuStreamIsCapturing, (Stream * stream, CaptureState *state),
     WITH_STREAM(get_capture_info(stream, state, NULL, NULL, NULL, NULL, NULL)))

VERSIONS_OF(cudaStreamGetCaptureInfo)
VERSIONS_OF(cudaStreamGetCaptureInfo_ptsz)
BOTH(ASYNC, abi12_cudaStreamGetCaptureInfo, cuStreamGetCaptureInfo,
     (Stream * stream, CaptureState *state, unsigned long long *id),
     WITH_STREAM(get_capture_info(stream, state, id, NULL, NULL, NULL, NULL)))
BOTH(ASYNC, cudaStreamGetCaptureInfo_v2, cuStreamGetCaptureInfo_v2,
     (Stream * stream, CaptureState *state, unsigned long long *id, Graph **graph,
      Node ***dependencies, size_t *count),
     WITH_STREAM(get_capture_info(stream, state, id, graph, dependencies, NULL, count)))

#define NEWEST_CAPTURE_INFO(api, name)                                                             \
    api##_ASYNC(                                                                                   \
        name,                                                                                      \
        (Stream * stream, CaptureState * state, unsigned long long *id, Graph **graph,             \
         Node ***dependencies, const EdgeData **edge_data, size_t *count),                         \
        WITH_STREAM(get_capture_info(stream, state, id, graph, dependencies, edge_data, count)))

NEWEST_CAPTURE_INFO(RUNTIME, abi13_cudaStreamGetCaptureInfo)
NEWEST_CAPTURE_INFO(RUNTIME, cudaStreamGetCaptureInfo_v3)
NEWEST_CAPTURE_INFO(DRIVER, cuStreamGetCaptureInfo_v3)

RUNTIME_ASYNC(abi12_cudaStreamUpdateCaptureDependencies,
              (Stream * stream, Node *const *nodes, size_t count, unsigned flags),
              WITH_STREAM(capture_update_dependencies(&stream->branch, nodes, count,
                                                      flags == SET_CAPTURE_DEPENDENCIES)))
REVISED_ASYNC(cudaStreamUpdateCaptureDependencies,
              (Stream * stream, Node *const *nodes, const EdgeData *edge_data, size_t count,
               unsigned flags),
              WITH_STREAM(THEN(accept_edge_data(edge_data, count),
                               capture_update_dependencies(&stream->branch, nodes, count,
                                                           flags == SET_CAPTURE_DEPENDENCIES))))
