/* bitmap.h: runs of bits in an array of 64-bit words. A run is from `start` up to `end`. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

static inline bool bitmap_has(const uint64_t *words, uint64_t bit)
{
    return words[bit / 64] >> bit % 64 & 1;
}

/* The bits of word `index` that lie in a run, which is not empty and reaches into that word. */
static inline uint64_t bitmap_mask(uint64_t index, uint64_t start, uint64_t end)
{
    uint64_t from = index == start / 64 ? UINT64_MAX << start % 64 : UINT64_MAX;
    return index == end / 64 ? from & ~(UINT64_MAX << end % 64) : from;
}

/* The first bit of a run that has this value, or `end`. */
static inline uint64_t bitmap_find(const uint64_t *words, uint64_t start, uint64_t end, bool value)
{
    for (uint64_t index = start / 64; index * 64 < end; index++) {
        uint64_t found = (value ? words[index] : ~words[index]) & bitmap_mask(index, start, end);
        if (found)
            return index * 64 + (unsigned)__builtin_ctzll(found);
    }
    return end;
}

static inline bool bitmap_any(const uint64_t *words, uint64_t start, uint64_t end)
{
    return bitmap_find(words, start, end, true) < end;
}

/* Gives every bit of a run this value. Returns how many changed. */
static inline uint64_t bitmap_fill(uint64_t *words, uint64_t start, uint64_t end, bool value)
{
    uint64_t count = 0;
    for (uint64_t index = start / 64; index * 64 < end; index++) {
        uint64_t changed = (value ? ~words[index] : words[index]) & bitmap_mask(index, start, end);
        words[index] ^= changed;
        count += (unsigned)__builtin_popcountll(changed);
    }
    return count;
}
