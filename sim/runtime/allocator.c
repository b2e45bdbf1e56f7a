/* allocator.c: takes buffers from the address space, and frees them once the device is idle. */
#include "sim/runtime/allocator.h"

#include "sim/base/bits.h"
#include "sim/runtime/memory/refusal.h"

static Status make_buffer(Context *context, MemoryKind kind, size_t size, unsigned flags,
                          MemoryPool *pool, Buffer **buffer)
{
    CallSite site = current_call_site(context);
    const Allocation *allocation = address_space_allocate(context->space, kind, size, NULL);
    /* Stream-ordered frees that are still queued may make room. */
    if (!allocation && context->pools->current->attributes[POOL_USED] > 0) {
        TRY(timeline_drain(context->timeline));
        allocation = address_space_allocate(context->space, kind, size, NULL);
    }
    if (!allocation)
        return STATUS_OUT_OF_MEMORY;
    address_space_history(context->space, allocation)->allocated = site;
    *buffer = buffer_new(context, allocation, flags, pool);
    return STATUS_OK;
}

static Status allocate_now(Context *context, MemoryKind kind, size_t size, unsigned flags,
                           MemoryPool *pool, void **pointer)
{
    TRY(GIVE(pointer, NULL));
    if (size == 0)
        return STATUS_OK;
    g_autoptr(Buffer) buffer = NULL;
    TRY(make_buffer(context, kind, size, flags, pool, &buffer));
    buffer_publish(buffer);
    *pointer = buffer_pointer(buffer);
    return STATUS_OK;
}

Status memory_allocate(Context *context, MemoryKind kind, size_t size, unsigned flags,
                       void **pointer)
{
    TRY(capture_check_unsafe(context));
    return allocate_now(context, kind, size, flags, NULL, pointer);
}

Status memory_allocate_pitched(Context *context, Extent extent, void **pointer, size_t *pitch)
{
    TRY(GIVE(pitch, round_up(extent.x, PITCH_ALIGNMENT)));
    size_t size;
    if (*pitch < extent.x || !g_size_checked_mul(&size, *pitch, extent.y) ||
        !g_size_checked_mul(&size, size, extent.z))
        return STATUS_OUT_OF_MEMORY;
    return memory_allocate(context, MEMORY_DEVICE, size, 0, pointer);
}

static Status release(Context *context, void *pointer)
{
    TRY(capture_check_unsafe(context));
    CallSite site = current_call_site(context); /* other threads may call during the wait */
    TRY(timeline_drain(context->timeline));
    g_hash_table_remove(context->pools->graph_allocations, pointer);
    const Buffer *buffer = handle_find(context, HANDLE_BUFFER, pointer);
    if (!buffer)
        return refuse_free(context, pointer);
    address_space_history(context->space, buffer->allocation)->freed = site;
    return handle_remove(context, HANDLE_BUFFER, pointer);
}

Status memory_release(Context *context, void *pointer, bool on_host)
{
    if (!pointer)
        return STATUS_OK;
    /* Look for the allocation, not its buffer: a queued graph may not have made that live yet. */
    const Allocation *allocation = allocation_at(context, pointer);
    if (!allocation || allocation->kind == MEMORY_REGISTERED ||
        (allocation->kind == MEMORY_PINNED) != on_host)
        return refuse_free(context, pointer);
    return release(context, pointer);
}

Status memory_register(Context *context, void *pointer, size_t size, unsigned flags)
{
    const Allocation *existing = allocation_at(context, pointer);
    if (!pointer || size == 0 || (existing && existing->kind != MEMORY_REGISTERED))
        return STATUS_INVALID_VALUE;
    const Allocation *allocation = address_space_register(context->space, pointer, size);
    if (!allocation)
        return STATUS_HOST_MEMORY_ALREADY_REGISTERED;
    g_autoptr(Buffer) buffer = buffer_new(context, allocation, flags, NULL);
    buffer_publish(buffer);
    return STATUS_OK;
}

Status memory_unregister(Context *context, void *pointer)
{
    const Allocation *allocation = allocation_at(context, pointer);
    if (!allocation || allocation->kind != MEMORY_REGISTERED)
        return refuse_call(context,
                           pointer && !allocation ? STATUS_HOST_MEMORY_NOT_REGISTERED
                                                  : STATUS_INVALID_VALUE,
                           "the memory is not registered");
    return release(context, pointer);
}

Status memory_allocation_work(Context *context, size_t size, Work *work)
{
    if (size == 0)
        return STATUS_INVALID_VALUE;
    Buffer *buffer;
    TRY(make_buffer(context, MEMORY_DEVICE, size, 0, context->pools->graphs, &buffer));
    *work = (Work){WORK_ALLOCATE, .buffer = buffer};
    return STATUS_OK;
}

Status memory_allocate_async(Context *context, MemoryPool *pool, size_t size, Stream *handle,
                             void **pointer)
{
    Stream *stream;
    TRY(stream_find(context, handle, &stream));
    if (!handle_find(context, HANDLE_POOL, pool))
        return STATUS_INVALID_VALUE;
    if (!stream->branch.capture || size == 0)
        return allocate_now(context, pool->kind, size, 0, pool, pointer);
    g_auto(Work) work = NO_WORK;
    TRY(memory_allocation_work(context, size, &work));
    TRY(GIVE(pointer, buffer_pointer(work.buffer)));
    return stream_submit(context, handle, &work);
}

Status memory_free_async(Context *context, void *pointer, Stream *handle)
{
    if (!pointer)
        return STATUS_OK;
    g_auto(Work) work = NO_WORK;
    TRY(work_free(context, pointer, &work));
    return stream_submit(context, handle, &work);
}

static Status destroy_when_idle(Context *context, HandleKind kind, void *handle)
{
    if (!handle)
        return STATUS_OK;
    TRY(timeline_drain(context->timeline));
    Status status = handle_remove(context, kind, handle);
    return status ? refuse_call(context, status, "the array was freed already, or never made")
                  : status;
}

Status array_destroy(Context *context, CudaArray *array)
{
    if (handle_find(context, HANDLE_ARRAY, array) && array->is_mip_level)
        return STATUS_OK;
    return destroy_when_idle(context, HANDLE_ARRAY, array);
}

Status mipmap_destroy(Context *context, Mipmap *mipmap)
{
    return destroy_when_idle(context, HANDLE_MIPMAP, mipmap);
}
