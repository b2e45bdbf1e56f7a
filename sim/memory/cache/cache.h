/* cache.h: the tags of a sectored, set-associative cache, and the misses that it is waiting for.
 *
 * It holds no data. A sector is marked valid when it is first asked for, and is pending until its
 * fill arrives, so that later readers wait for the same fill instead of fetching it again.
 */
#pragma once

#include "sim/base/hash.h"
#include "sim/base/pool.h"
#include "sim/memory/network/request.h"
#include "sim/policy/replacement_policy.h"

enum { MSHR_BITS = 19, MAX_MSHRS = 1 << (MSHR_BITS - 1) };

typedef struct cache_line {
    uint32_t line;
    uint32_t valid : LINE_SECTORS, dirty : LINE_SECTORS;
    uint32_t gaps : 5;         /* words of its dirty sectors that are neither written nor fetched */
    uint32_t mshr : MSHR_BITS; /* its latest, which may be over */
} CacheLine;

typedef struct cache {
    CacheLine *lines; /* made when first needed */
    uint32_t sets, ways;
    uint32_t most_sets;
    bool touched; /* since it was last emptied */
    const Replacement *policy;
    Pool mshrs;
} Cache;

/* Each waiter carries `target_bytes` for the caller. */
void cache_init(Cache *cache, Slab *slab, uint32_t bytes, uint32_t ways, const Replacement *policy,
                size_t target_bytes);
void cache_clear(Cache *cache);

/* Forgets every line, and goes on with this size, which is at most the first. */
void cache_empty(Cache *cache, uint32_t bytes);

/* The line's entry, which is made if need be, with no valid sector. `victim` gets the entry that
 * had to go, or one with no sectors. `key` picks the set. */
CacheLine *cache_access(Cache *cache, uint32_t key, uint32_t line, bool streaming,
                        CacheLine *victim);

/* The entry's sectors whose fill has not arrived. */
Sectors cache_pending(const Cache *cache, CacheLine *entry);

/* Marks sectors as being fetched. Returns the number of the miss, for cache_fill. */
uint32_t cache_start_miss(Cache *cache, CacheLine *entry, Sectors sectors);

/* Queues a waiter for pending sectors, and returns its bytes for the caller to fill. */
void *cache_add_target(Cache *cache, const CacheLine *entry, Sectors sectors);

/* Some sectors of a miss have arrived. Returns a list of the waiters that now have all theirs. */
uint32_t cache_fill(Cache *cache, uint32_t miss, Sectors sectors);

/* Takes the first waiter off such a list, or gives NULL. Its bytes last until the next miss or
 * wait. */
void *cache_next_target(Cache *cache, uint32_t *list);

static inline size_t cache_set_start(const Cache *cache, uint32_t key)
{
    return (size_t)hash_place(key, cache->sets) * cache->ways;
}

static inline void cache_prefetch_set(const Cache *cache, uint32_t key)
{
    if (cache->lines)
        host_prefetch(cache->lines + cache_set_start(cache, key), cache->ways * sizeof(CacheLine));
}

static inline void cache_prefetch_mshr(const Cache *cache, uint32_t miss)
{
    host_prefetch(pool_item(&cache->mshrs, miss), cache->mshrs.item_bytes);
}
