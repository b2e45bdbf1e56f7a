/* greedy.h: the schedulers that issue from one warp until it stalls, and then choose by age. */
#pragma once

#include "sim/policy/warp_scheduler.h"

typedef struct greedy_state {
    unsigned slot; /* that issued last */
} GreedyState;

typedef enum { OLDEST_FIRST, YOUNGEST_FIRST } AgeOrder;

static inline unsigned greedy_pick(GreedyState *last, SlotMask ready, const uint64_t *ages,
                                   AgeOrder order)
{
    if (ready >> last->slot & 1)
        return last->slot;
    /* A rank has the slot in its low bits, so the best rank gives the slot with no second variable.
     */
    uint64_t best = order == OLDEST_FIRST ? UINT64_MAX : 0;
    FOR_EACH_BIT (slot, ready) {
        uint64_t rank = ages[slot] * MAX_SLOTS + slot;
        best = (order == OLDEST_FIRST ? rank < best : rank > best) ? rank : best;
    }
    return last->slot = best % MAX_SLOTS;
}
