/* mma.h: the matrix operations of a whole warp, D = A B + C.
 *
 * Lanes form 8 groups of 4. Each register of a fragment is a tile of 8 rows (for B, columns), one
 * for each group, whose 4 lanes hold consecutive words along K. A's tiles go down before they go
 * across. In C and D, each lane holds two neighbours in its group's row.
 *
 * Of m8n8k4 in half precision, the only shape with a choice of layouts, .col.row also has .trans.
 */
#pragma once

#include "sim/exec/arith/form.h"

enum { TILE_ROWS = 8, LANES_PER_ROW = 4, MMA_COLUMNS = 8, MMA_MAX_ROWS = 16 };

/* Where each matrix's type is among Op.types. */
enum { D_TYPE, A_TYPE, B_TYPE, C_TYPE };

/* The routines of sim/exec/vector/mma.c. */
typedef struct mma_routines {
    ComputeFn *narrow_floats, *float8s, *doubles, *integers;
} MmaRoutines;

/* The routine for an mma or a movmatrix, or NULL. */
ComputeFn *mma_bind(const Op *op, const MmaRoutines *routines);

static inline unsigned fragment_words(unsigned rows, unsigned columns, Type type)
{
    return rows * columns * type_bits(type) / (32 * WARP_SIZE);
}

static inline const Operand *b_fragment(const Op *op)
{
    return op->src + fragment_words(op->m, op->k, op->types[A_TYPE]);
}

static inline const Operand *c_fragment(const Op *op)
{
    return b_fragment(op) + fragment_words(op->k, op->n, op->types[B_TYPE]);
}
