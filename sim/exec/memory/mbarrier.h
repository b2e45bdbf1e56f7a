/* mbarrier.h: barriers that live in shared memory, and that threads poll. */
#pragma once

#include "sim/exec/warp.h"

ActionFn act_mbarrier;
