/* host_prefetch.h: brings an SM's state into the cache of the processor that runs the simulator.
 *
 * This is only for speed, and no result depends on it. By the time that an SM runs again, the
 * others have evicted its state. Fetched on demand, each line would cost a trip to the host's
 * memory.
 */
#pragma once

#include "sim/sm/state.h"

/* At the start of an epoch. It also has L1 sort its replies. */
void prefetch_sm(Sm *sm, unsigned worker);

/* When a warp is about to run. */
void prefetch_warp(Sm *sm, WarpSlot *slot);
