/* special.h: operations that read the state of their warp. */
#pragma once

#include "sim/exec/warp.h"

ActionFn act_read_clock;

/* These change only registers or counts, so they need not end a batch. */
ComputeFn compute_special, compute_active_mask, compute_tally;
