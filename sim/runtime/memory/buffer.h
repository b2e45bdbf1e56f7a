/* buffer.h: memory that the program has asked for.
 *
 * A buffer is live while its address is a handle. Its memory stays for as long as it is live or a
 * graph refers to it, since each launch of the graph makes it live again at the same address.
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

/* Takes over the allocation. The buffer is not live yet. */
Buffer *buffer_new(Context *context, const Allocation *allocation, unsigned flags,
                   MemoryPool *pool);
void buffer_ref(Buffer *buffer);
void buffer_unref(Buffer *buffer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Buffer, buffer_unref)

/* Makes it live, unless it is. Removing its handle ends that. */
void buffer_publish(Buffer *buffer);

/* The buffer of pinned or registered memory that holds `pointer`, or NULL. */
const Buffer *memory_host_buffer(const Context *context, const void *pointer);

/* Whether all of the range is managed memory. */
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
