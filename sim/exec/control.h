/* control.h: the instructions that change control flow, and so can make a warp diverge. */
#pragma once

#include "sim/exec/warp.h"

ActionFn act_branch, act_switch, act_exit, act_trap, act_sleep, act_grid_dependency;
