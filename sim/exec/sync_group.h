/* sync_group.h: the lanes of a warp that perform one collective together.
 *
 * A collective is an instruction that waits for several lanes: a shuffle, vote, match, reduction,
 * election or barrier. After divergence, the lanes can arrive separately, and even at different
 * instructions with the same opcode.
 */
#pragma once

#include "sim/exec/warp.h"

/* Lanes that arrived together, and the instruction that they arrived at. */
typedef struct sync_arrival {
    const Step *step;
    LaneMask lanes;
} SyncArrival;

typedef struct sync_group {
    LaneMask lanes; /* of all the arrivals */
    unsigned arrival_count;
    SyncArrival arrivals[WARP_SIZE];
} SyncGroup;

/* The lanes that must all arrive before `lanes` can perform the collective `op`. */
LaneMask collective_members(const Warp *warp, const Op *op, LaneMask lanes);
