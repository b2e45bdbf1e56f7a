/* spin.h: tells when a warp is spinning on memory, and so can only be freed by a write.
 *
 * A warp spins if a loop that polls keeps bringing it back to the same registers, while it changes
 * nothing and reads nothing that changes by itself: the clock, or memory that the host can write.
 * A loop that counts its turns is therefore endless, not spinning.
 */
#pragma once

#include "sim/exec/warp.h"

/* For a step that polls, or that may change what others see. */
void spin_note_step(Warp *warp, const Step *step, const Effect *effect);

/* For each turn of a loop that has polled, and whether it then `yields` to other lanes. */
void spin_note_iteration(Warp *warp, bool yields);

static inline bool warp_spins(const Warp *warp)
{
    return warp->idle_iterations > 0 && warp->spin.repeated_at;
}

/* Whether each of the block's warps has exited, is at a barrier, or is spinning and was seen to
 * at or after `since`. */
bool block_is_waiting(const Block *block, uint64_t since);
