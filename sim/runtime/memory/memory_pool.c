/* memory_pool.c: pools are reference-counted, since a buffer can outlive its pool's handle. */
#include "sim/runtime/memory/memory_pool.h"

#include "sim/base/bits.h"

#define RESERVE_UNIT (UINT64_C(32) << 20)

static MemoryPool *make_pool(MemoryKind kind, uint64_t release_threshold)
{
    MemoryPool *pool = g_rc_box_new0(MemoryPool);
    pool->kind = kind;
    for (int reuse = POOL_REUSE_FOLLOWING_EVENTS; reuse <= POOL_REUSE_INTERNAL; reuse++)
        pool->attributes[reuse] = true;
    pool->attributes[POOL_RELEASE_THRESHOLD] = release_threshold;
    return pool;
}

MemoryPool *memory_pool_new(Context *context, MemoryKind kind)
{
    MemoryPool *pool = make_pool(kind, 0);
    handle_add(context, HANDLE_POOL, pool, pool, g_rc_box_release);
    return pool;
}

MemoryPools *memory_pools_new(Context *context)
{
    MemoryPools *pools = g_new(MemoryPools, 1);
    pools->default_pool = pools->current = memory_pool_new(context, MEMORY_DEVICE);
    pools->graphs = make_pool(MEMORY_DEVICE, UINT64_MAX);
    pools->graph_allocations = g_hash_table_new(NULL, NULL);
    return pools;
}

void memory_pools_free(MemoryPools *pools)
{
    g_rc_box_release(pools->graphs);
    g_hash_table_unref(pools->graph_allocations);
    g_free(pools);
}

Status memory_pool_destroy(Context *context, MemoryPool *pool)
{
    MemoryPools *pools = context->pools;
    if (pool == pools->default_pool || !handle_find(context, HANDLE_POOL, pool))
        return STATUS_INVALID_VALUE;
    if (pool == pools->current)
        pools->current = pools->default_pool;
    return handle_remove(context, HANDLE_POOL, pool);
}

static uint64_t reservation_for(uint64_t bytes)
{
    return round_up(bytes, RESERVE_UNIT);
}

void memory_pool_trim(MemoryPool *pool, uint64_t keep)
{
    uint64_t *values = pool->attributes;
    values[POOL_RESERVED] =
        reservation_for(MAX(values[POOL_USED], MIN(values[POOL_RESERVED], keep)));
}

Status memory_pool_get(const MemoryPool *pool, PoolAttribute attribute, void *value)
{
    if (attribute < POOL_REUSE_FOLLOWING_EVENTS || attribute >= POOL_ATTRIBUTE_END)
        return STATUS_INVALID_VALUE;
    if (attribute <= POOL_REUSE_INTERNAL)
        return GIVE((int *)value, (int)pool->attributes[attribute]);
    return GIVE((uint64_t *)value, pool->attributes[attribute]);
}

Status memory_pool_set(MemoryPool *pool, PoolAttribute attribute, const void *value)
{
    if (!value)
        return STATUS_INVALID_VALUE;
    uint64_t *values = pool->attributes;
    switch (attribute) {
    case POOL_REUSE_FOLLOWING_EVENTS:
    case POOL_REUSE_OPPORTUNISTIC:
    case POOL_REUSE_INTERNAL:
        values[attribute] = *(const int *)value != 0;
        return STATUS_OK;
    case POOL_RELEASE_THRESHOLD:
        values[attribute] = *(const uint64_t *)value;
        return STATUS_OK;
    case POOL_RESERVED_HIGH:
    case POOL_USED_HIGH:
        if (*(const uint64_t *)value != 0)
            return STATUS_INVALID_VALUE;
        values[attribute] = values[attribute == POOL_USED_HIGH ? POOL_USED : POOL_RESERVED];
        return STATUS_OK;
    default:
        return STATUS_INVALID_VALUE;
    }
}

void memory_pool_count_allocation(MemoryPool *pool, uint64_t bytes)
{
    uint64_t *values = pool->attributes;
    values[POOL_USED] += bytes;
    values[POOL_RESERVED] = MAX(values[POOL_RESERVED], reservation_for(values[POOL_USED]));
    values[POOL_USED_HIGH] = MAX(values[POOL_USED_HIGH], values[POOL_USED]);
    values[POOL_RESERVED_HIGH] = MAX(values[POOL_RESERVED_HIGH], values[POOL_RESERVED]);
}

void memory_pool_count_free(MemoryPool *pool, uint64_t bytes)
{
    pool->attributes[POOL_USED] -= bytes;
    memory_pool_trim(pool, pool->attributes[POOL_RELEASE_THRESHOLD]);
}
