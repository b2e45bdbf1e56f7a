/* barrier.h: a block's named barriers, and its cluster's. They count whole warps, as the hardware's
 * do. */
#pragma once

#include "sim/exec/sync_group.h"

/* Every live lane of the warp has reached a barrier instruction. Both functions add the warps that
 * they release to effect->released. */
void barrier_arrive(Warp *warp, const SyncGroup *group, Effect *effect);

/* Every live lane of the warp has reached barrier.cluster. */
void cluster_barrier_reach(Warp *warp, const Op *op, Effect *effect);

/* The block learns that the one of this rank has arrived `count` times. Returns the warps that this
 * releases, a bit for each. */
uint32_t cluster_barrier_learn(Block *block, uint32_t rank, uint32_t count);

/* A warp has exited, so barriers no longer wait for it. */
void barrier_leave(Block *block, Effect *effect);
