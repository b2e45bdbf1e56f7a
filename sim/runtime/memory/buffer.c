/* buffer.c: buffers are reference-counted, and a live one holds a reference to itself. */
#include "sim/runtime/memory/buffer.h"

Buffer *buffer_new(Context *context, const Allocation *allocation, unsigned flags, MemoryPool *pool)
{
    Buffer *buffer = g_rc_box_new(Buffer);
    *buffer = (Buffer){context, allocation, flags, pool ? g_rc_box_acquire(pool) : NULL, NULL};
    return buffer;
}

static void clear_buffer(void *data)
{
    Buffer *buffer = data;
    address_space_release(buffer->context->space, buffer->allocation);
    g_clear_pointer(&buffer->pool, g_rc_box_release);
    g_free(buffer->hints);
}

void buffer_ref(Buffer *buffer)
{
    g_rc_box_acquire(buffer);
}

void buffer_unref(Buffer *buffer)
{
    g_rc_box_release_full(buffer, clear_buffer);
}

static void withdraw(void *data)
{
    Buffer *buffer = data;
    if (buffer->pool)
        memory_pool_count_free(buffer->pool, buffer->allocation->size);
    buffer_unref(buffer);
}

void buffer_publish(Buffer *buffer)
{
    if (handle_find(buffer->context, HANDLE_BUFFER, buffer_pointer(buffer)))
        return;
    buffer_ref(buffer);
    handle_add(buffer->context, HANDLE_BUFFER, buffer_pointer(buffer), buffer, withdraw);
    if (buffer->pool) {
        handle_disown(buffer->context, HANDLE_BUFFER, buffer_pointer(buffer));
        memory_pool_count_allocation(buffer->pool, buffer->allocation->size);
    }
}

const Buffer *memory_host_buffer(const Context *context, const void *pointer)
{
    const Allocation *allocation = allocation_at(context, pointer);
    if (!allocation || !kind_is_on_host(allocation->kind))
        return NULL;
    return handle_find(context, HANDLE_BUFFER, host_pointer(allocation->address));
}

Status memory_check_managed(const Context *context, const void *pointer, size_t size)
{
    const Allocation *allocation = allocation_at(context, pointer);
    bool managed = allocation && allocation->kind == MEMORY_MANAGED &&
                   size <= allocation->address + allocation->size - (uintptr_t)pointer;
    return managed ? STATUS_OK : STATUS_INVALID_VALUE;
}
