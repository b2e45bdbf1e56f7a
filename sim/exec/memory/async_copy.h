/* async_copy.h: cp.async. The bytes move at once, which is one of the orders that PTX allows; only
 * the timing model knows that they are still on their way. */
#pragma once

#include "sim/exec/warp.h"

ActionFn act_async_copy, act_async_commit, act_async_wait;
