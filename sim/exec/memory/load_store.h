/* load_store.h: loads, stores, atomics, prefetches and fences, in any state space. */
#pragma once

#include "sim/exec/memory/warp_access.h"

ActionFn act_load, act_store, act_atomic, act_reduction, act_prefetch, act_fence;

/* These serve instructions that work out their addresses in their own way. The values are the
 * operation's last sources, and results go to its destinations. */
void access_load(WarpAccess *access, Effect *effect);
void access_store(WarpAccess *access, Effect *effect);
void access_atomic(WarpAccess *access, bool returns, Effect *effect);
