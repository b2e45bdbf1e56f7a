/* mbarrier.h: barriers that live in shared memory, and that count bytes as well as arrivals. */
#pragma once

#include "sim/exec/warp.h"

/* mbarrier, cp.async.mbarrier.arrive, and st.async with red.async. */
ActionFn act_mbarrier, act_mbarrier_after_copies, act_store_async;

/* Tells the mbarrier at this shared address, which has been checked, that `bytes` have come. */
void mbarrier_complete_bytes(const Block *block, uint32_t address, uint32_t bytes);

/* For a warp that sleeps in try_wait: if the phase that it awaits has ended, makes that the
 * instruction's result and returns true. */
bool mbarrier_end_wait(Warp *warp);
