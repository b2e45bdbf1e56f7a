/* system_calls.h: printf, malloc, free and assert. Their order shows, so they use the journal. */
#pragma once

#include "sim/exec/warp.h"

ActionFn act_printf, act_heap_call, act_assert;
