/* block.h: start a thread block, and free its storage. warp.h defines Block itself. */
#pragma once

#include "sim/exec/warp.h"

/* Starts block `number` of the grid, counting cluster by cluster, in `block`, which is zeroed or
 * has been used before. Registers and shared memory hold what the last block there left, as on
 * hardware. `executions` has a counter for each op, to which tallies add. */
void block_start(Block *block, const Grid *grid, Core *core, uint64_t number, uint64_t *executions);
void block_clear(Block *block);
