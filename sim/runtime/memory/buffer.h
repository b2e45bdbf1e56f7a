/* buffer.h: memory that the program has asked for.
 *
 * A buffer is live from its allocation until it is freed, and its address is a handle for that
 * time. Its memory stays reserved while a graph refers to it too, since each launch of the graph
 * makes it live again at the same address.
 */
#pragma once

#include "sim/runtime/memory/memory_pool.h"

typedef struct buffer {
    Context *context;
    const Allocation *allocation;
    unsigned flags;   /* as the program gave them */
    MemoryPool *pool; /* or NULL */
    uint8_t *hints;   /* see advice.h; or NULL */
} Buffer;

/* Takes ownership of the allocation. The buffer is not live yet. */
Buffer *buffer_new(Context *context, const Allocation *allocation, unsigned flags,
                   MemoryPool *pool);
void buffer_ref(Buffer *buffer);
void buffer_unref(Buffer *buffer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Buffer, buffer_unref)

/* Makes the buffer live, if it is not already. It stays so until its handle is removed. */
void buffer_publish(Buffer *buffer);

/* The pinned or registered buffer that contains `pointer`, or NULL. */
const Buffer *memory_host_buffer(const Context *context, const void *pointer);

/* STATUS_INVALID_VALUE unless the whole range lies in one allocation of managed memory. */
Status memory_check_managed(const Context *context, const void *pointer, size_t size);

static inline void *buffer_pointer(const Buffer *buffer)
{
    return host_pointer(buffer->allocation->address);
}

/* The allocation that a pointer of the program's points into, or NULL for pageable memory. */
static inline const Allocation *allocation_at(const Context *context, const void *pointer)
{
    return address_space_find(context->space, (uintptr_t)pointer);
}

static inline bool kind_is_on_host(MemoryKind kind)
{
    return kind == MEMORY_PINNED || kind == MEMORY_REGISTERED;
}
