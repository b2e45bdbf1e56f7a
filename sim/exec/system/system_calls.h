/* system_calls.h: a kernel's printf, malloc, free and assert. The order of the first three is
 * visible, so they go through the journal. */
#pragma once

#include "sim/exec/warp.h"

ActionFn act_printf, act_heap_call, act_assert;
