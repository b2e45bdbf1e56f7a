/* grid.h: what all the threads of one launch share. It does not change while they run. */
#pragma once

#include "sim/exec/code.h"
#include "sim/isa/dim3.h"

enum { ENVREG_COUNT = 32 };

/* What grid_new needs to know about a launch. The last two lines are for special registers. */
typedef struct grid_shape {
    const char *name;
    Dim3 size, block_size;
    Dim3 cluster_size; /* zero in a launch without clusters */
    const void *arguments;
    uint32_t dynamic_shared_bytes, stack_bytes;
    uint64_t heap_bytes;
    uint32_t id, sm_count, warps_per_sm;
    const uint32_t *envregs;
} GridShape;

typedef struct grid {
    Code *code;
    char *name;
    uint32_t id;
    Dim3 size, block_size;
    Dim3 cluster_size; /* without clusters, each block is one of its own */
    uint32_t cluster_blocks;
    uint8_t *arguments;
    Lanes *constants;       /* the values of Kernel.constants in this launch */
    Lanes (*thread_ids)[3]; /* for each warp of a block, along x, y and z */
    uint32_t warps_per_block;
    uint32_t shared_bytes; /* the shared memory that a block can address */
    uint32_t local_bytes;  /* for each thread */
    uint64_t heap_bytes;
} Grid;

/* Copies the arguments, and reads the constant memory that the kernel uses as operands. */
Grid *grid_new(Code *code, const GridShape *shape);
void grid_free(Grid *grid);
