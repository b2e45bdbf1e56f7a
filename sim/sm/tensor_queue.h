/* tensor_queue.h: the timing of wgmma, which runs on an SM's tensor cores while its warps go on.
 *
 * A product is queued once all four warps of its warpgroup have issued it. It then takes every
 * sub-core's tensor core, which mma.sync must wait for too, and passes through shared memory for
 * its B, and for its A if that is there. The slower of the two sets its time. The load/store unit
 * gets the passes that are left over, and what it takes beyond those delays later products.
 * The warps are held only
 * while the queue is full, and at wgmma.wait_group.
 */
#pragma once

#include "sim/sm/state.h"

/* Times an effect of the kind EFFECT_WARPGROUP. It sets the queue's `release` to the cycle at which
 * the warp may go on, if exec has not left it waiting, and with it those that the effect releases.
 */
void time_warpgroup(Sm *sm, const WarpSlot *slot, const Instruction *instruction,
                    const Effect *effect, Cycle now);
