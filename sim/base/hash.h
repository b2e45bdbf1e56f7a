/* hash.h: the place of a key among some sets or buckets. */
#pragma once

#include <stdint.h>

/* Multiplying by the golden ratio spreads neighbouring and strided keys evenly over any number of
 * places. */
static inline uint32_t hash_place(uint32_t key, uint32_t places)
{
    return (uint32_t)((uint64_t)(key * 0x9e3779b9u) * places >> 32);
}
