/* simt.h: run a warp, and choose which of its splits runs when its lanes have diverged. */
#pragma once

#include "sim/exec/warp.h"

/* Runs the active lanes of a running warp through one batch (see code.h), and returns its last
 * step. `effect` says what that step did. */
const Step *warp_advance(Warp *warp, Effect *effect);
