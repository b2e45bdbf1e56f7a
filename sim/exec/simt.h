/* simt.h: run a warp, and choose which of its splits runs when its lanes have diverged. */
#pragma once

#include "sim/exec/warp.h"

/* Runs a running warp's active lanes through their next stop, and returns that step. */
const Step *warp_advance(Warp *warp, Effect *effect);
