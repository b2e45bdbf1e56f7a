/* async_units.h: what sm_90 adds to an SM: warps that sleep on mbarriers, the tensor memory
 * accelerator, the network within a cluster, and dependent launches.
 *
 * This takes the messages that exec posts (see exec/memory/message.h), and delivers each when it is
 * due. Its events share the timing wheel's overflow, so an SM that has none spends nothing on them.
 * Where a function returns warps, what they are held for may have happened.
 */
#pragma once

#include "sim/sm/async/tma.h"
#include "sim/sm/state.h"

/* Sends the warp's accesses to other blocks, as part of its transaction. */
void async_time_access(Sm *sm, WarpSlot *slot, LsuTransaction *transaction);

/* Times the rest of what Effect.async says, and may hold the warp. */
SlotMask async_time_effect(Sm *sm, WarpSlot *slot, const Instruction *instruction,
                           const Effect *effect, Cycle now);

/* When a fence that a warp starts now is over, if its scope is the cluster. */
Cycle async_fence_end(Sm *sm, Cycle now);

/* When a hold of AWAITS_MBARRIER or a later kind ends, or NEVER if that is not known at `now`. */
Cycle async_release_time(const Sm *sm, const WarpSlot *slot, Cycle now);

/* A reply whose tag has TMA_TAG. */
void async_note_reply(Sm *sm, uint32_t tag, Cycle now);

/* One of the warp's cp.async, which was issued at `issued`, is done. */
SlotMask async_note_copy(Sm *sm, const WarpSlot *slot, Cycle issued);

typedef struct async_outcome {
    SlotMask warps;
    uint32_t load; /* a PendingLoad that has had a reply, or 0 */
} AsyncOutcome;

/* Handles the next event, if one is due. If not, it sets the wheel to wake the SM for it. */
bool async_take_event(Sm *sm, Cycle now, AsyncOutcome *outcome);

/* Drops the events that are left when the SM's last launch has ended. */
void async_forget(Sm *sm);
void async_free(Sm *sm);
