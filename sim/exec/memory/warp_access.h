/* warp_access.h: one memory access by a warp, as its instruction states it: not yet checked. */
#pragma once

#include "sim/exec/warp.h"

typedef struct warp_access {
    Warp *warp;
    const Step *step;
    const uint32_t *low, *high; /* the two words of each lane's address */
    int32_t offset;             /* added to every address */
    Space space;
    uint32_t size; /* bytes for each lane: a power of two */
    bool writes;
    LaneMask remaining; /* the lanes that have no footprint yet */
} WarpAccess;

/* The access of an instruction whose first two sources are its address. */
static inline WarpAccess warp_access_of(Warp *warp, const Step *step, LaneMask lanes, bool writes)
{
    const Op *op = step->op;
    return (WarpAccess){warp,
                        step,
                        read_word(&warp->registers, op->src[0]),
                        read_word(&warp->registers, op->src[1]),
                        op->offset,
                        op->space,
                        step->size,
                        writes,
                        lanes};
}
