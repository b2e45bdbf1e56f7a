/* product.h: one warp's share of a wgmma, or a sparse mma, with its factors gathered from wherever
 * they were. sim/exec/vector/product.c computes it.
 *
 * A *line* is a row of A or a column of B, as packed elements along K. A sparse A is spread out to
 * its dense places.
 */
#pragma once

#include "sim/exec/code.h"
#include "sim/exec/tensor/mma.h"
#include "sim/isa/wgmma.h"

enum {
    PIECE_BYTES = 16, /* what a register holds of each of its 8 lines, and a row of a core matrix */
    MAX_LINE_BYTES = 2 * WGMMA_LINE_BYTES,
};

typedef struct product {
    /* The lines, one after another. */
    alignas(64) uint8_t a[MMA_MAX_ROWS * MAX_LINE_BYTES];
    alignas(64) uint8_t b[WGMMA_MAX_COLUMNS * MAX_LINE_BYTES];
    uint64_t absent[MMA_MAX_ROWS]; /* a bit for each byte of a row that a sparse A leaves out */
    unsigned line_bytes;

    const Op *op; /* has the types, and N */
    const Registers *registers;
    Operand c[WGMMA_MAX_ACCUMULATORS], d[WGMMA_MAX_ACCUMULATORS];
    LaneMask adds; /* the lanes whose C counts */
    bool negates;
} Product;

/* The routines of sim/exec/vector/product.c. */
typedef struct product_routines {
    ActionFn *wgmma;
    ComputeFn *sparse_mma;
} ProductRoutines;

/* False after a fault, for a matrix that is not all inside shared memory. */
bool gather_wgmma(Product *product, const Warp *warp, const Step *step, Effect *effect);

bool sparse_mma_is_supported(const Op *op);
void gather_sparse_mma(Product *product, const Op *op, const Registers *registers);
