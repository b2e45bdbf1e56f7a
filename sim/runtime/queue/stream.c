/* stream.c: a stream remembers its last task, and an event the task of its last record. */
#include "sim/runtime/queue/stream.h"

/* A larger asynchronous copy from pageable memory blocks instead of being staged. */
enum { MAX_STAGED_BYTES = 1 << 20 };

struct streams {
    Stream legacy;
    GPtrArray *blocking;
    Task *orphans; /* depends on the unfinished work of destroyed blocking streams */
    uint32_t last_id;
};

struct event {
    unsigned flags;
    Task *task;
    /* If the event was last recorded in a capture: that capture, and the stream's dependencies
     * then. */
    uint64_t capture_id;
    GPtrArray *nodes;
};

Streams *streams_new(Context *context)
{
    Streams *streams = g_new0(Streams, 1);
    streams->legacy.context = context;
    streams->blocking = g_ptr_array_new();
    return streams;
}

void streams_free(Streams *streams)
{
    task_assign(&streams->legacy.last, NULL);
    g_clear_pointer(&streams->legacy.attributes, g_hash_table_unref);
    task_assign(&streams->orphans, NULL);
    g_ptr_array_unref(streams->blocking);
    g_free(streams);
}

static bool is_legacy(const Stream *stream)
{
    return stream == &stream->context->streams->legacy;
}

static void free_stream(void *data)
{
    Stream *stream = data;
    Context *context = stream->context;
    Streams *streams = context->streams;
    capture_leave(context, &stream->branch);
    if (g_ptr_array_remove(streams->blocking, stream) && !task_is_done(stream->last)) {
        g_autoptr(Task) both = task_new(&NO_WORK, stream->id, 0);
        task_depend_on(both, streams->orphans);
        task_depend_on(both, stream->last);
        task_commit(context->timeline, both);
        task_assign(&streams->orphans, both);
    }
    task_assign(&stream->last, NULL);
    g_clear_pointer(&stream->attributes, g_hash_table_unref);
    g_free(stream);
}

Status stream_create(Context *context, unsigned flags, int priority, Stream **created)
{
    if (!created || flags > STREAM_NON_BLOCKING)
        return STATUS_INVALID_VALUE;
    Stream *stream = *created = g_new(Stream, 1);
    *stream = (Stream){.context = context,
                       .id = ++context->streams->last_id,
                       .flags = flags,
                       .priority = CLAMP(priority, HIGHEST_PRIORITY, 0),
                       .branch.blocking = !(flags & STREAM_NON_BLOCKING)};
    if (stream->branch.blocking)
        g_ptr_array_add(context->streams->blocking, stream);
    handle_add(context, HANDLE_STREAM, stream, stream, free_stream);
    return STATUS_OK;
}

Status stream_destroy(Context *context, Stream *handle)
{
    return handle_remove(context, HANDLE_STREAM, handle);
}

Status stream_find(Context *context, Stream *handle, Stream **stream)
{
    if (!handle || handle == STREAM_LEGACY) {
        *stream = &context->streams->legacy;
        return STATUS_OK;
    }
    if (handle == STREAM_PER_THREAD) {
        HostThread *thread = context_thread(context);
        if (!thread->stream)
            TRY(stream_create(context, 0, 0, &thread->stream));
        handle = thread->stream;
    }
    *stream = handle;
    return handle_check(context, HANDLE_STREAM, handle);
}

static Status enqueue(Stream *stream, const Work *work, Task *earlier)
{
    Context *context = stream->context;
    const Streams *streams = context->streams;
    if (is_legacy(stream) && capture_blocks_legacy(context, true))
        return STATUS_CAPTURE_IMPLICIT;

    g_autoptr(Task) task = task_new(work, stream->id, stream->priority);
    task_depend_on(task, stream->last);
    task_depend_on(task, earlier);
    if (is_legacy(stream)) {
        task_depend_on(task, streams->orphans);
        for (unsigned i = 0; i < streams->blocking->len; i++)
            task_depend_on(task, ((const Stream *)streams->blocking->pdata[i])->last);
    } else if (stream->branch.blocking) {
        task_depend_on(task, streams->legacy.last);
    }
    task_commit(context->timeline, task);
    task_assign(&stream->last, task);
    return STATUS_OK;
}

Status stream_wait_for_task(Stream *stream, Task *earlier)
{
    return enqueue(stream, &NO_WORK, earlier);
}

Status stream_submit(Context *context, Stream *handle, const Work *work)
{
    TRY(timeline_make_room(context->timeline));
    Stream *stream;
    TRY(stream_find(context, handle, &stream));
    return stream->branch.capture ? capture_add(&stream->branch, work)
                                  : enqueue(stream, work, NULL);
}

Status stream_transfer(Context *context, Stream *handle, Work *work, bool synchronous)
{
    Stream *stream;
    TRY(stream_find(context, handle, &stream));
    if (stream->branch.capture)
        return synchronous ? capture_invalidate(stream->branch.capture, STATUS_CAPTURE_UNSUPPORTED)
                           : stream_submit(context, handle, work);
    Transfer *transfer = &work->transfer;
    if (transfer_bytes(transfer) == 0)
        return STATUS_OK;

    bool stays_on_device = transfer->kind == COPY_MEMSET || transfer->kind == COPY_DEVICE_TO_DEVICE;
    bool waits = transfer->pageable || synchronous;
    if (stays_on_device && !transfer_is_visible(context, transfer)) {
        waits = false;
    } else if (!synchronous && transfer->pageable && transfer->kind == COPY_HOST_TO_DEVICE &&
               transfer_bytes(transfer) <= MAX_STAGED_BYTES) {
        transfer_stage(transfer);
        waits = false;
    }
    TRY(stream_submit(context, handle, work));
    return waits ? timeline_wait(context->timeline, stream->last) : STATUS_OK;
}

/* Finds the task whose end means that the stream is idle. */
static Status find_end(Context *context, Stream *handle, Task **end)
{
    Stream *stream;
    TRY(stream_find(context, handle, &stream));
    if (stream->branch.capture)
        return capture_invalidate(stream->branch.capture, STATUS_CAPTURE_UNSUPPORTED);
    if (is_legacy(stream)) {
        /* The legacy stream also waits for the blocking streams, so an empty task joins them all.
         * It must not stay the stream's last task, or it would hold up their later work. */
        g_autoptr(Task) last = stream->last ? task_ref(stream->last) : NULL;
        TRY(stream_wait_for_task(stream, NULL));
        *end = g_steal_pointer(&stream->last);
        task_assign(&stream->last, last);
    } else {
        task_assign(end, stream->last);
    }
    return STATUS_OK;
}

Status stream_synchronize(Context *context, Stream *handle)
{
    g_autoptr(Task) end = NULL;
    TRY(find_end(context, handle, &end));
    return timeline_wait(context->timeline, end);
}

Status stream_query(Context *context, Stream *handle)
{
    g_autoptr(Task) end = NULL;
    TRY(find_end(context, handle, &end));
    return timeline_poll(context->timeline, end);
}

Status streams_synchronize_all(Context *context)
{
    TRY(capture_check_synchronize(context));
    return timeline_drain(context->timeline);
}

Status stream_begin_capture(Context *context, Stream *handle, CaptureMode mode, Graph *graph,
                            Node *const *dependencies, size_t count)
{
    Stream *stream;
    TRY(stream_find(context, handle, &stream));
    if (is_legacy(stream))
        return STATUS_CAPTURE_UNSUPPORTED;
    return capture_begin(context, &stream->branch, mode, graph, dependencies, count);
}

/* ---- Events ---- */

Task *event_task(const Event *event)
{
    return event->task;
}

void event_set_task(Event *event, Task *task)
{
    task_assign(&event->task, task);
    event->capture_id = 0;
    g_clear_pointer(&event->nodes, g_ptr_array_unref);
}

static void free_event(void *event)
{
    event_set_task(event, NULL);
    g_free(event);
}

Status event_create(Context *context, unsigned flags, Event **created)
{
    bool timed_across_processes = flags & EVENT_INTERPROCESS && !(flags & EVENT_DISABLE_TIMING);
    if (!created || timed_across_processes ||
        flags > (EVENT_BLOCKING_SYNC | EVENT_DISABLE_TIMING | EVENT_INTERPROCESS))
        return STATUS_INVALID_VALUE;
    Event *event = *created = g_new0(Event, 1);
    event->flags = flags;
    handle_add(context, HANDLE_EVENT, event, event, free_event);
    return STATUS_OK;
}

/* Makes room in the queue first: that can release the lock, and handles may die meanwhile. */
static Status begin_event_call(Context *context, const Event *event, Stream *handle,
                               Stream **stream)
{
    TRY(timeline_make_room(context->timeline));
    TRY(handle_check(context, HANDLE_EVENT, event));
    return stream_find(context, handle, stream);
}

Status event_record(Context *context, Event *event, Stream *handle, bool external)
{
    Stream *stream;
    TRY(begin_event_call(context, event, handle, &stream));
    CaptureBranch *branch = &stream->branch;
    if (!branch->capture) {
        TRY(stream_wait_for_task(stream, NULL));
        event_set_task(event, stream->last);
        return STATUS_OK;
    }
    if (external)
        return capture_add(branch, &(Work){WORK_RECORD, .event = event});
    if (branch->capture->invalidated)
        return STATUS_CAPTURE_INVALIDATED;
    event_set_task(event, NULL);
    event->capture_id = branch->capture->id;
    event->nodes = g_ptr_array_copy(branch->dependencies, NULL, NULL);
    return STATUS_OK;
}

Status event_enqueue_wait(Context *context, Event *event, Stream *handle, bool external)
{
    Stream *stream;
    TRY(begin_event_call(context, event, handle, &stream));
    CaptureBranch *branch = &stream->branch;
    if (external && branch->capture)
        return capture_add(branch, &(Work){WORK_WAIT, .event = event});
    if (event->capture_id) {
        Capture *capture = capture_find(context, event->capture_id);
        if (!capture)
            return STATUS_INVALID_VALUE;
        return is_legacy(stream) ? capture_invalidate(capture, STATUS_CAPTURE_IMPLICIT)
                                 : capture_join(branch, capture, event->nodes);
    }
    if (!event->task)
        return STATUS_OK;
    return branch->capture ? capture_invalidate(branch->capture, STATUS_CAPTURE_ISOLATION)
                           : stream_wait_for_task(stream, event->task);
}

static Status check_uncaptured(Context *context, const Event *event)
{
    TRY(handle_check(context, HANDLE_EVENT, event));
    if (!event->capture_id)
        return STATUS_OK;
    Capture *capture = capture_find(context, event->capture_id);
    return capture ? capture_invalidate(capture, STATUS_CAPTURED_EVENT) : STATUS_INVALID_VALUE;
}

Status event_synchronize(Context *context, Event *event)
{
    TRY(check_uncaptured(context, event));
    return timeline_wait(context->timeline, event->task);
}

Status event_query(Context *context, Event *event)
{
    TRY(check_uncaptured(context, event));
    return timeline_poll(context->timeline, event->task);
}

Status event_elapsed(Context *context, Event *start, Event *end, float *milliseconds)
{
    TRY(check_uncaptured(context, start));
    TRY(check_uncaptured(context, end));
    if (!start->task || !end->task || (start->flags | end->flags) & EVENT_DISABLE_TIMING)
        return STATUS_INVALID_HANDLE;
    g_autoptr(Task) first = task_ref(start->task);
    g_autoptr(Task) last = task_ref(end->task);
    TRY(timeline_poll(context->timeline, first));
    TRY(timeline_poll(context->timeline, last));
    double cycles = (double)task_end(last) - (double)task_end(first);
    return GIVE(milliseconds, (float)(cycles / context->config->clock_mhz / 1000));
}
