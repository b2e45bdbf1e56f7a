/* fetch.h: instruction fetch, which takes time only while a kernel's code is cold.
 *
 * An SM fetches a cold kernel in order, a line at a time, as far as its leading warp has got. Code
 * that a warp jumps over costs no more than one miss. Nothing is ever fetched twice.
 */
#pragma once

#include "sim/sm/state.h"

/* Holds a warp until its next instruction has arrived, and fetches that if the SM has not yet. */
void await_fetch(Sm *sm, WarpSlot *slot, Cycle now);
