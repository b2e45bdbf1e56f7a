/* hash.h: hashes a key to one of some sets or buckets. */
#pragma once

#include <stdint.h>

/* Fibonacci hashing: multiplying by 2^32 over the golden ratio spreads neighbouring and strided
 * keys evenly. The high word of a second multiply then scales that to `places`, with no division.
 */
static inline uint32_t hash_place(uint32_t key, uint32_t places)
{
    return (uint32_t)((uint64_t)(key * 0x9e3779b9u) * places >> 32);
}
