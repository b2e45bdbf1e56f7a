/* block_profile.h: what is recorded about each block: its instructions, its main stall, and where
 * its last warp spent its time.
 *
 * Instructions and stalls are counted for the block, and reach the SM's sample only when that is
 * taken or the block ends. So they cost no more than counting them for the SM would.
 *
 * Which warp will be last is not known, so each notes its position every 2^position_shift cycles.
 * When its list is full it drops every other entry and doubles the period. The list is thus an even
 * sample of its whole life, and a long life costs few notes.
 */
#pragma once

#include "sim/sm/state.h"

void profile_start_block(ResidentBlock *block, const BlockArrival *arrival);

/* `first_issue` is the earliest that the warp can issue. */
void profile_start_warp(WarpSlot *slot, Cycle first_issue);

/* Call this when a warp issues at or after its `next_position`. */
void profile_note_position(Sm *sm, WarpSlot *slot, Cycle now);

/* Moves the block's latest counts to the SM's sample. */
void profile_sample_block(Sm *sm, ResidentBlock *block);

/* `last` is the block's last warp, which has just been settled. */
FinishedBlock profile_finish_block(Sm *sm, const WarpSlot *last, Cycle now);
