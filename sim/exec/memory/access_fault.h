/* access_fault.h: the faults and the warning that a bad address causes. */
#pragma once

#include "sim/exec/memory/warp_access.h"

void diagnose_misaligned(const WarpAccess *access, unsigned lane, uint64_t address, Space space,
                         Effect *effect);

/* `limit` is the size of a shared, local or parameter space. */
void diagnose_out_of_bounds(const WarpAccess *access, unsigned lane, uint64_t address, Space space,
                            uint64_t limit, Effect *effect);

/* The warning for an access that is out of bounds but allowed. The caller frees it. */
char *diagnose_stray(const WarpAccess *access, unsigned lane, uint64_t address);
