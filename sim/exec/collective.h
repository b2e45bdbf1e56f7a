/* collective.h: make the lanes that a collective names wait for each other, and then perform it. */
#pragma once

#include "sim/exec/warp.h"

ActionFn act_collective;

/* Performs every collective whose members are all waiting. Call it when lanes arrive or exit. */
void collective_resume(Warp *warp, Effect *effect);
