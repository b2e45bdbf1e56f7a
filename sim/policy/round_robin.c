/* round_robin.c: ready warps take turns, in the order of their slots. */
#include "sim/policy/warp_scheduler.h"

typedef struct round_robin {
    SlotMask later; /* the slots after the last to issue */
} RoundRobin;

static unsigned pick(void *state, SlotMask ready, const uint64_t *ages)
{
    (void)ages;
    RoundRobin *turn = state;
    unsigned slot = (unsigned)__builtin_ctzll(ready & turn->later ? ready & turn->later : ready);
    /* All the bits above the slot's own. */
    turn->later = ~(SlotMask)1 << slot;
    return slot;
}

const Scheduler scheduler_round_robin = {
    .name = "round_robin", .state_bytes = sizeof(RoundRobin), .pick = pick};
