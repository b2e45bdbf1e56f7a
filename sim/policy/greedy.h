/* greedy.h: the schedulers that keep to one warp until it stalls, and then choose by age. */
#pragma once

#include "sim/policy/warp_scheduler.h"

typedef struct favourite {
    unsigned slot;
} Favourite;

typedef enum { OLDEST_FIRST, YOUNGEST_FIRST } AgeOrder;

static inline unsigned greedy_pick(Favourite *favourite, SlotMask ready, const uint64_t *ages,
                                   AgeOrder order)
{
    if (ready >> favourite->slot & 1)
        return favourite->slot;
    uint64_t best = order == OLDEST_FIRST ? UINT64_MAX : 0;
    FOR_EACH_BIT (slot, ready) {
        uint64_t rank = ages[slot] * MAX_SLOTS + slot;
        best = (order == OLDEST_FIRST ? rank < best : rank > best) ? rank : best;
    }
    return favourite->slot = best % MAX_SLOTS;
}
