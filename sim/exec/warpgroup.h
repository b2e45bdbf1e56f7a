/* warpgroup.h: what the four warps of a warpgroup do together, and setmaxnreg.
 *
 * The tensor cores run a wgmma in lockstep, since they share its reads of B. So each warp waits at
 * the instruction for the other three. Programs rely on that: once one thread has waited for a
 * product, it may tell the producer that the whole warpgroup is done with the shared memory.
 *
 * A warp computes its part of the product as it arrives. The fence and the groups only take time.
 *
 * setmaxnreg moves registers between a warp and its block's pool, which starts empty. A warp that
 * asks for more than the pool has waits until others have given theirs up.
 */
#pragma once

#include "sim/exec/sync_group.h"

/* Performs a warpgroup's operation, once all of the warp's lanes have reached it. */
void warpgroup_arrive(Warp *warp, const SyncGroup *group, Effect *effect);
