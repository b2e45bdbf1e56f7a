/* buffer.c: buffers and pools are counted references. */
#include "sim/runtime/buffer.h"

#include "sim/base/bits.h"

#define RESERVE_UNIT (UINT64_C(32) << 20)

static Pool *make_pool(MemoryKind kind, uint64_t release_threshold)
{
    Pool *pool = g_rc_box_new0(Pool);
    pool->kind = kind;
    for (int reuse = POOL_REUSE_FOLLOWING_EVENTS; reuse <= POOL_REUSE_INTERNAL; reuse++)
        pool->attributes[reuse] = true;
    pool->attributes[POOL_RELEASE_THRESHOLD] = release_threshold;
    return pool;
}

Pool *pool_new(Context *context, MemoryKind kind)
{
    Pool *pool = make_pool(kind, 0);
    handle_add(context, HANDLE_POOL, pool, pool, g_rc_box_release);
    return pool;
}

Pools *pools_new(Context *context)
{
    Pools *pools = g_new(Pools, 1);
    pools->standard = pools->current = pool_new(context, MEMORY_DEVICE);
    pools->graphs = make_pool(MEMORY_DEVICE, UINT64_MAX);
    return pools;
}

void pools_free(Pools *pools)
{
    g_rc_box_release(pools->graphs);
    g_free(pools);
}

Status pool_destroy(Context *context, Pool *pool)
{
    Pools *pools = context->pools;
    if (pool == pools->standard || !handle_find(context, HANDLE_POOL, pool))
        return STATUS_INVALID_VALUE;
    if (pool == pools->current)
        pools->current = pools->standard;
    return handle_remove(context, HANDLE_POOL, pool);
}

static uint64_t reservation_for(uint64_t bytes)
{
    return round_up(bytes, RESERVE_UNIT);
}

void pool_trim(Pool *pool, uint64_t keep)
{
    uint64_t *figures = pool->attributes;
    figures[POOL_RESERVED] =
        reservation_for(MAX(figures[POOL_USED], MIN(figures[POOL_RESERVED], keep)));
}

Status pool_get(const Pool *pool, PoolAttribute attribute, void *value)
{
    if (attribute < POOL_REUSE_FOLLOWING_EVENTS || attribute >= POOL_ATTRIBUTE_END)
        return STATUS_INVALID_VALUE;
    if (attribute <= POOL_REUSE_INTERNAL)
        return GIVE((int *)value, (int)pool->attributes[attribute]);
    return GIVE((uint64_t *)value, pool->attributes[attribute]);
}

Status pool_set(Pool *pool, PoolAttribute attribute, const void *value)
{
    if (!value)
        return STATUS_INVALID_VALUE;
    uint64_t *figures = pool->attributes;
    switch (attribute) {
    case POOL_REUSE_FOLLOWING_EVENTS:
    case POOL_REUSE_OPPORTUNISTIC:
    case POOL_REUSE_INTERNAL:
        figures[attribute] = *(const int *)value != 0;
        return STATUS_OK;
    case POOL_RELEASE_THRESHOLD:
        figures[attribute] = *(const uint64_t *)value;
        return STATUS_OK;
    case POOL_RESERVED_HIGH:
    case POOL_USED_HIGH:
        if (*(const uint64_t *)value != 0)
            return STATUS_INVALID_VALUE;
        figures[attribute] = figures[attribute == POOL_USED_HIGH ? POOL_USED : POOL_RESERVED];
        return STATUS_OK;
    default:
        return STATUS_INVALID_VALUE;
    }
}

Buffer *buffer_new(Context *context, const Allocation *allocation, unsigned flags, Pool *pool)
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
    Pool *pool = buffer->pool;
    if (pool) {
        pool->attributes[POOL_USED] -= buffer->allocation->size;
        pool_trim(pool, pool->attributes[POOL_RELEASE_THRESHOLD]);
    }
    buffer_unref(buffer);
}

void buffer_publish(Buffer *buffer)
{
    if (handle_find(buffer->context, HANDLE_BUFFER, buffer_pointer(buffer)))
        return;
    buffer_ref(buffer);
    handle_add(buffer->context, HANDLE_BUFFER, buffer_pointer(buffer), buffer, withdraw);
    if (!buffer->pool)
        return;
    uint64_t *figures = buffer->pool->attributes;
    figures[POOL_USED] += buffer->allocation->size;
    figures[POOL_RESERVED] = MAX(figures[POOL_RESERVED], reservation_for(figures[POOL_USED]));
    figures[POOL_USED_HIGH] = MAX(figures[POOL_USED_HIGH], figures[POOL_USED]);
    figures[POOL_RESERVED_HIGH] = MAX(figures[POOL_RESERVED_HIGH], figures[POOL_RESERVED]);
}
