/* wgmma.h: how a wgmma.mma_async is written as operations.
 *
 * It has up to 128 accumulators, which is more than an Op has destinations. So they are the
 * operands of the fillers that come just before it and are fused to it: its *carriers*. Each
 * carrier has MAX_DESTINATIONS of them, or the rest. Its sources are C, and its destinations D.
 *
 * In the intermediate representation it is one instruction, whose destinations are D and whose
 * sources end with C.
 *
 * Of wgmma.wait_group, `size` is the number of groups that may stay pending. Of setmaxnreg it is
 * the number of registers.
 */
#pragma once

#include "sim/isa/op.h"

enum {
    WARPGROUP_WARPS = 4,
    WGMMA_ROWS = 64,
    WGMMA_MAX_COLUMNS = 256,
    WGMMA_MAX_ACCUMULATORS = 128,
    /* Along K, in each row of A and each column of B. A sparse product's B has twice as many. */
    WGMMA_LINE_BYTES = 32,
};

/* The sources. */
enum {
    WGMMA_ADDS,            /* a predicate: scale-d */
    WGMMA_METADATA,        /* of a sparse A, or zero */
    WGMMA_B,               /* two words: a matrix descriptor */
    WGMMA_A = WGMMA_B + 2, /* a descriptor too, or a fragment of four words */
};

/* The bits of `size`. */
enum {
    WGMMA_NEGATES = 1 << 0, /* just one of A and B is scaled by -1 */
    WGMMA_TRANSPOSES_A = 1 << 1,
    WGMMA_TRANSPOSES_B = 1 << 2,
    WGMMA_SECOND_PAIR = 1 << 3, /* the sparsity selector is 1 */
    WGMMA_A_IN_REGISTERS = 1 << 4,
};

/* The registers that hold D in each thread. */
static inline unsigned wgmma_accumulators(const Op *op)
{
    return WGMMA_ROWS * op->n * type_bits(op->types[0]) / (32 * WARP_SIZE * WARPGROUP_WARPS);
}

static inline unsigned wgmma_b_line_bytes(const Op *op)
{
    return op_has(op, MOD_SPARSE) ? 2 * WGMMA_LINE_BYTES : WGMMA_LINE_BYTES;
}

static_assert(OP_WGMMA_WAIT_GROUP == OP_WGMMA + 3, "is_warpgroup_op tests the four as a range");

static inline bool is_warpgroup_op(const Op *op)
{
    return (op->opcode >= OP_WGMMA && op->opcode <= OP_WGMMA_WAIT_GROUP) ||
           op->opcode == OP_SETMAXNREG;
}
