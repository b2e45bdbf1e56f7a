/* image_access.h: texture and surface instructions, as accesses to memory. */
#pragma once

#include "sim/exec/warp.h"

ActionFn act_texture, act_surface;
