/* scheduler.h: the warp schedulers that sm.scheduler can name, which schedulers.def lists. */
#pragma once

#include "sim/policy/warp_scheduler.h"

#define SCHEDULER(name) extern const Scheduler scheduler_##name;
#include "sim/sm/schedulers.def"
#undef SCHEDULER
