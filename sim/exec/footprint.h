/* footprint.h: the addresses that some lanes of a warp touch in one stretch of one space. */
#pragma once

#include "sim/exec/registers.h"

typedef struct footprint {
    /* Each lane's distance from `base`. A lane that takes no part repeats one that does. */
    Lanes offsets;
    uint64_t base;   /* the lowest address: a physical one, if the space is global or constant */
    uint8_t *memory; /* where `base` is on the host; not for local memory, which is interleaved */
    uint32_t extent; /* the highest offset plus `size` */
    uint32_t size;   /* bytes for each lane */
    LaneMask lanes;
    Space space;
    bool dense;          /* the lanes are neighbours, and so are their bytes */
    bool host_can_write; /* while the kernel runs */
    bool aligned;        /* every offset is a multiple of `size` */
} Footprint;

/* Lanes whose addresses are further apart than this go in separate footprints. */
enum { MAX_FOOTPRINT_SPREAD = 1 << 30 };

/* Fills in the offsets, base, extent, dense and aligned of `part`, whose lanes and size are set,
 * from the two words of each lane's address. `high` is NULL for 32-bit addresses. Returns false if
 * they are too far apart. */
typedef bool LocateFn(Footprint *part, const uint32_t *low, const uint32_t *high);

/* Loads a word for each lane of an aligned footprint, from `memory` plus the lane's offset. */
typedef void GatherFn(Lanes *to, const uint8_t *memory, const Footprint *part);

/* Worth it up to this extent. */
enum { MAX_GATHER_EXTENT = 512 };

/* Where one byte of a thread's local memory is, counted from the start of its warp's. */
static inline uint64_t local_position(uint64_t address, uint64_t lane)
{
    return address / 4 * sizeof(Lanes) + lane * 4 + address % 4;
}
