/* atomic.h: what each atomic operation and reduction leaves in memory. */
#pragma once

#include "sim/exec/compute.h"

/* The function for this atom, red or sured when its address is in `space` (global or shared,
 * which differ in flushing denormals), or NULL if there is none. */
AtomicFn *atomic_bind(const Op *op, Space space);
