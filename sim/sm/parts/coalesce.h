/* coalesce.h: turn one warp's access into the cache lines and sectors that it touches.
 *
 * Lanes that fall in the same 32-byte sector share it, so 32 consecutive aligned floats cost 4
 * sectors, and a 128-byte stride costs 32. Local memory is interleaved word by word, so lanes at
 * one local address make one line. Allocates nothing.
 */
#pragma once

#include "sim/exec/footprint.h"
#include "sim/memory/network/request.h"

#include <assert.h>

typedef struct line_use {
    uint32_t line;
    uint32_t words; /* a bit for each 4 bytes that are touched */
} LineUse;

enum { MAX_LINES = 2 * WARP_SIZE * WARP_SIZE };

typedef struct line_set {
    unsigned count;
    uint64_t filter;         /* a one-hash Bloom filter of the lines, to skip most searches */
    LineUse uses[MAX_LINES]; /* in the order of their first lanes */
} LineSet;

static_assert(LINE_SECTORS == 4 && SECTOR_WORDS == 8, "LineUse.words has a byte for each sector");

static inline void line_set_empty(LineSet *set)
{
    set->count = 0;
    set->filter = 0;
}

/* Adds a footprint in global or constant memory. */
void coalesce(LineSet *set, const Footprint *part);

/* Adds a footprint in local memory. The warp's own starts at the physical address `base`. */
void coalesce_local(LineSet *set, const Footprint *part, uint64_t base);

/* The sectors that have any of their words in `words`, in which each sector is one byte. Adding
 * 0x7f to a byte's low seven bits carries into its top bit unless they are zero. The multiply then
 * gathers the four top bits into the highest four. */
static inline Sectors sectors_touched(uint32_t words)
{
    uint32_t tops = (((words & 0x7f7f7f7f) + 0x7f7f7f7f) | words) & 0x80808080;
    return (Sectors)(tops * 0x00204081 >> 28);
}

/* The sectors that have all their words in `words`. */
static inline Sectors sectors_covered(uint32_t words)
{
    return ALL_SECTORS & ~sectors_touched(~words);
}
