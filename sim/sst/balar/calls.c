/* calls.c: balar's calls for memory, streams, events and the device.
 *
 * Unlike CUDA's functions of the same names, these never block. balar keeps a queue of pending
 * calls for each stream, and treats each callback as the end of the oldest one.
 */
#include "sim/runtime/attributes.h"
#include "sim/sst/balar/callbacks.h"
#include "sim/sst/balar/session.h"

#include <dlfcn.h>
#include <string.h>

/* ---- Memory ---- */

EXPORTED(uint64_t, cudaMallocSST, (void **unused G_GNUC_UNUSED, size_t size))
{
    Session *session = session_get();
    uint64_t address = hosted_allocate(session->hosted, size);
    session_leave(session, address || size == 0 ? STATUS_OK : STATUS_OUT_OF_MEMORY);
    return address;
}

/* The memory is the simulated CPU's. Kernels cannot reach it, and balar stages copies itself. */
BALAR_API(cudaMallocHostSST, (void), STATUS_OK)

BALAR_API(cudaFree, (void *pointer), hosted_free(hosted, pointer))
BALAR_API(cudaMemset, (void *to, int value, size_t size),
          hosted_fill(hosted, NULL, to, (uint8_t)value, size))

typedef struct balar_copy {
    void *to;
    const void *from;
    size_t size;
    Direction direction;
    Stream *stream;
} BalarCopy;

static void report_copied(void *data)
{
    const BalarCopy *copy = data;
    if (copy->direction == DIRECTION_HOST_TO_DEVICE && balar_copied_to_device)
        balar_copied_to_device(copy->to, copy->from, copy->size, copy->stream);
    else if (copy->direction == DIRECTION_DEVICE_TO_HOST && balar_copied_to_host)
        balar_copied_to_host(copy->to, copy->from, copy->size, copy->stream);
}

/* balar waits for the callback even if the copy was refused. It has callbacks only for copies to
 * and from the host. */
static Status queue_copy(HostedGpu *hosted, BalarCopy copy)
{
    Status status = hosted_copy(hosted, copy.stream, copy.to, copy.from, copy.size, copy.direction);
    hosted_on_completion(hosted, hosted_last_task(hosted, copy.stream), report_copied, &copy,
                         sizeof copy);
    return status;
}

BALAR_API(cudaMemcpy, (void *to, const void *from, size_t size, Direction direction),
          queue_copy(hosted, (BalarCopy){to, from, size, direction, NULL}))
BALAR_API(cudaMemcpyAsync,
          (void *to, const void *from, size_t size, Direction direction, Stream *stream),
          queue_copy(hosted, (BalarCopy){to, from, size, direction, stream}))

static Status find_in_symbol(Session *session, uint64_t key, size_t offset, size_t size,
                             void **place)
{
    const Variable *variable = NULL;
    TRY(session_variable(session, key, &variable));
    if (offset > variable->size || size > variable->size - offset)
        return hosted_fail(session->hosted, STATUS_INVALID_VALUE,
                           "a copy of %zu bytes at offset %zu does not fit %s", size, offset,
                           variable->symbol);
    return GIVE(place, host_pointer(variable->address + offset));
}

static void report_symbol_copied(void *is_written)
{
    void (*callback)(void) =
        *(bool *)is_written ? balar_copied_to_symbol : balar_copied_from_symbol;
    if (callback)
        callback();
}

static Status copy_symbol(Session *session, uint64_t key, size_t offset, BalarCopy copy,
                          bool is_written)
{
    HostedGpu *hosted = session->hosted;
    void *place = NULL;
    Status status = THEN(find_in_symbol(session, key, offset, copy.size, &place),
                         hosted_copy(hosted, NULL, is_written ? place : copy.to,
                                     is_written ? copy.from : place, copy.size, copy.direction));
    hosted_on_completion(hosted, hosted_last_task(hosted, NULL), report_symbol_copied, &is_written,
                         sizeof is_written);
    return status;
}

BALAR_API(cudaMemcpyToSymbol,
          (uint64_t key, const void *from, size_t size, size_t offset, Direction direction),
          copy_symbol(session, key, offset, (BalarCopy){NULL, from, size, direction, NULL}, true))
BALAR_API(cudaMemcpyFromSymbol,
          (void *to, uint64_t key, size_t size, size_t offset, Direction direction),
          copy_symbol(session, key, offset, (BalarCopy){to, NULL, size, direction, NULL}, false))

/* ---- Streams and events ---- */

BALAR_API(cudaStreamCreate, (Stream * *stream), stream_create(context, 0, 0, stream))
BALAR_API(cudaStreamDestroy, (Stream * stream), stream_destroy(context, stream))
BALAR_API(cudaEventCreate, (Event * *event), event_create(context, 0, event))
BALAR_API(cudaEventCreateWithFlags, (Event * *event, unsigned flags),
          event_create(context, flags, event))
BALAR_API(cudaEventDestroy, (Event * event), handle_remove(context, HANDLE_EVENT, event))
BALAR_API(cudaEventRecord, (Event * event, Stream *stream),
          THEN(hosted_open_device(hosted), event_record(context, event, stream, false)))

static Status get_elapsed(Context *context, Event *start, Event *end, float *milliseconds)
{
    TRY(handle_check(context, HANDLE_EVENT, start));
    TRY(handle_check(context, HANDLE_EVENT, end));
    if (!task_is_done(event_task(start)) || !task_is_done(event_task(end)))
        return STATUS_NOT_READY;
    return event_elapsed(context, start, end, milliseconds);
}

BALAR_API(cudaEventElapsedTime, (float *milliseconds, Event *start, Event *end),
          get_elapsed(context, start, end, milliseconds))

static void report_device_done(void *unused G_GNUC_UNUSED)
{
    if (balar_device_is_done)
        balar_device_is_done();
}

static void report_stream_done(void *stream)
{
    if (balar_stream_is_done)
        balar_stream_is_done(*(Stream **)stream);
}

static void report_event_done(void *event)
{
    if (balar_event_is_done)
        balar_event_is_done(*(Event **)event);
}

/* balar queues every wait with the default stream's calls, so its callback must follow theirs. */
static Status wait_for(HostedGpu *hosted, Task *task, CompletionFn *callback, void *handle)
{
    if (task_is_done(task))
        return STATUS_OK;
    g_autoptr(Task) both = task_new(&NO_WORK, 0, 0);
    task_depend_on(both, task);
    task_depend_on(both, hosted_last_task(hosted, NULL));
    task_commit(hosted->context->timeline, both);
    hosted_on_completion(hosted, both, callback, &handle, sizeof handle);
    return STATUS_NOT_READY;
}

/* Every stream here is a blocking one, so work in the default stream follows all other work. */
static Status wait_for_stream(HostedGpu *hosted, Stream *handle, CompletionFn *callback)
{
    Stream *stream;
    TRY(stream_find(hosted->context, handle, &stream));
    if (stream->id == 0 && !hosted_is_idle(hosted))
        TRY(stream_wait_for_task(stream, NULL));
    return wait_for(hosted, stream->last, callback, handle);
}

/* balar treats any error from the three waits below as a promise to call back. So they return only
 * "not ready" or success, and a real error is kept for cudaGetLastError. */
static Status keep_error(Session *session, Status status)
{
    if (status == STATUS_OK)
        status = session->hosted->context->sticky;
    return session_leave(session, status) == STATUS_NOT_READY ? STATUS_NOT_READY : STATUS_OK;
}

BALAR_API(cudaThreadSynchronizeSST, (void),
          keep_error(session, wait_for_stream(hosted, NULL, report_device_done)))
BALAR_API(cudaStreamSynchronizeSST, (Stream * stream),
          keep_error(session, wait_for_stream(hosted, stream, report_stream_done)))
BALAR_API(cudaEventSynchronizeSST, (Event * event),
          keep_error(session, THEN(handle_check(context, HANDLE_EVENT, event),
                                   wait_for(hosted, event_task(event), report_event_done, event))))

/* ---- The device ---- */

EXPORTED(Status, cudaGetLastError, (void))
{
    Session *session = session_get();
    Status last = session->last_error;
    session->last_error = STATUS_OK;
    return THEN(session->hosted->context->sticky, last);
}

BALAR_API(cudaGetDeviceCount, (int *count), GIVE(count, 1))
BALAR_API(cudaSetDevice, (int device), check_device(device))
BALAR_API(cudaSetDeviceFlagsSST, (void), STATUS_OK)
BALAR_API(cudaDeviceGetAttribute, (int *value, int attribute, int device),
          THEN(check_device(device), device_attribute(context->config, attribute, value)))

/* The major version of the CUDA that balar was built with, or 0. Its build looks for this library
 * in a folder that is named after that: cuda-11070/release. */
static unsigned cuda_of_balar(void)
{
    static const char folder[] = "/cuda-";
    Dl_info library;
    const char *place = dladdr(folder, &library) ? g_strrstr(library.dli_fname, folder) : NULL;
    return place ? (unsigned)(g_ascii_strtoull(place + strlen(folder), NULL, 10) / 1000) : 0;
}

/* CUDA 11's cudaDeviceProp is a prefix of CUDA 12's. If balar's version is unknown, this writes
 * CUDA 13's layout, but only as many bytes as the smallest version has. */
static Status get_properties(const Config *config, void *properties)
{
    enum { BYTES_IN_CUDA_11 = 728 };
    unsigned major = cuda_of_balar();
    if (!properties)
        return STATUS_INVALID_VALUE;
    uint64_t whole[256];
    static_assert(sizeof whole >= BYTES_IN_CUDA_11, "the prefix is copied from this buffer");
    device_properties(config, major == 0 || major > 12 ? 13 : 12, major >= 12 ? properties : whole);
    if (major < 12)
        memcpy(properties, whole, BYTES_IN_CUDA_11);
    return STATUS_OK;
}

BALAR_API(cudaGetDeviceProperties, (void *properties, int device),
          THEN(check_device(device), get_properties(context->config, properties)))
