/* barrier.h: a block's named barriers. They count whole warps, as the hardware's do. */
#pragma once

#include "sim/exec/sync_group.h"

/* Every live lane of the warp has reached a barrier instruction. Both functions add the warps that
 * they release to effect->released. */
void barrier_arrive(Warp *warp, const SyncGroup *group, Effect *effect);

/* A warp has exited, so barriers no longer wait for it. */
void barrier_leave(Block *block, Effect *effect);
