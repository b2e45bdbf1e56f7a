/* events.h: the timing of instructions that do more than arithmetic: memory accesses, branches,
 * barriers and fences. Each may hold its warp, or leave its results pending until a reply comes. */
#pragma once

#include "sim/sm/state.h"

/* Times the effect of an instruction that exec has just run, and continues its warp. */
void time_batch_end(Sm *sm, WarpSlot *slot, const Instruction *instruction, const Effect *effect,
                    Cycle now);

/* Times the read of an operand that is in constant memory. */
void time_constant_operand(Sm *sm, WarpSlot *slot, const Instruction *instruction, Cycle now);

/* Times a read of threadIdx, which goes through the load/store unit. */
void time_thread_id(Sm *sm, WarpSlot *slot, const Instruction *instruction, Cycle now);

/* L1 calls this for each reply, with the Sm as `user`. */
L1DoneFn note_reply;

/* Handles the events of async_units.h that are due. */
void take_async_events(Sm *sm, Cycle now);
