/* memory_pool.h: the pools of the stream-ordered allocator (cudaMemPool_t).
 *
 * A pool holds no memory: what is freed returns to the address space at once. The pool only keeps
 * the statistics and settings that a program can read back.
 */
#pragma once

#include "sim/runtime/process/context.h"

/* As cudaMemPoolAttr. */
typedef enum {
    POOL_REUSE_FOLLOWING_EVENTS = 1,
    POOL_REUSE_OPPORTUNISTIC,
    POOL_REUSE_INTERNAL,
    POOL_RELEASE_THRESHOLD,
    POOL_RESERVED,
    POOL_RESERVED_HIGH,
    POOL_USED,
    POOL_USED_HIGH,
    POOL_ATTRIBUTE_END
} PoolAttribute;

typedef struct memory_pool {
    MemoryKind kind;
    uint64_t attributes[POOL_ATTRIBUTE_END];
} MemoryPool;

typedef struct memory_pools {
    MemoryPool *default_pool;
    MemoryPool *current; /* the one that cudaMallocAsync uses */
    MemoryPool *graphs;  /* counts graphs' allocations; not a handle */
    /* The addresses that launched graphs allocate, less those that are freed since. This follows
     * the program's calls, and so is ahead of the timeline. */
    GHashTable *graph_allocations;
} MemoryPools;

MemoryPools *memory_pools_new(Context *context);
void memory_pools_free(MemoryPools *pools);

/* The new pool is a handle. */
MemoryPool *memory_pool_new(Context *context, MemoryKind kind);
Status memory_pool_destroy(Context *context, MemoryPool *pool);

/* `value` is an int for the three POOL_REUSE attributes, and else a uint64_t. */
Status memory_pool_get(const MemoryPool *pool, PoolAttribute attribute, void *value);
Status memory_pool_set(MemoryPool *pool, PoolAttribute attribute, const void *value);

/* Lowers the reserved size to `keep` bytes, but not below what is in use. */
void memory_pool_trim(MemoryPool *pool, uint64_t keep);

/* These update the statistics when `bytes` are allocated from the pool, or freed. */
void memory_pool_count_allocation(MemoryPool *pool, uint64_t bytes);
void memory_pool_count_free(MemoryPool *pool, uint64_t bytes);
