/* sparse_mma.c: the forms of mma.sp, and its operands. Its sources are A, B, C, the metadata and
 * the selector. */
#include "sim/exec/tensor/fragment.h"

#include <glib.h>

typedef struct sparse_form {
    TypeSet inputs, accumulators;
    unsigned line_bytes; /* the lengths that a dense line may have, ORed together */
} SparseForm;

static const SparseForm forms[] = {
    {T(F16), T(F16) | T(F32), 32 | 64}, {T(BF16), T(F32), 32 | 64},
    {T(TF32), T(F32), 32 | 64},         {T(E4M3) | T(E5M2), T(F32), 64},
    {T(U8) | T(S8), T(S32), 32 | 64},   {T(U4) | T(S4), T(S32), 32 | 64},
};

static unsigned line_bytes_of(const Op *op)
{
    return op->k * type_bits(op->types[A_TYPE]) / 8;
}

/* The registers of B, which are as many as those of A. */
static unsigned factor_words(const Op *op)
{
    return line_bytes_of(op) / PIECE_BYTES;
}

bool sparse_mma_is_supported(const Op *op)
{
    const uint8_t *types = op->types;
    if (op->m != MMA_MAX_ROWS || op->n != MMA_COLUMNS || lane_count(op->k) != 1 ||
        !op_has(op, MOD_ROW) || !op_has(op, MOD_COL) || op_has(op, MOD_TRANS) ||
        types[C_TYPE] != types[D_TYPE] ||
        op->dst_count != fragment_words(op->m, op->n, types[D_TYPE]) ||
        op->src_count != 2 * factor_words(op) + op->dst_count + 2)
        return false;
    for (const SparseForm *form = forms; form < forms + G_N_ELEMENTS(forms); form++)
        if (form->line_bytes & line_bytes_of(op) && form->inputs >> types[A_TYPE] &
                                                        form->inputs >> types[B_TYPE] &
                                                        form->accumulators >> types[D_TYPE] & 1)
            return true;
    return false;
}

void gather_sparse_mma(Product *product, const Op *op, const Registers *registers)
{
    const Operand *b = op->src + factor_words(op), *c = b + factor_words(op);
    const Operand *metadata = c + op->dst_count, *selector = metadata + 1;
    product->op = op;
    product->registers = registers;
    product->line_bytes = line_bytes_of(op);
    product->adds = ALL_LANES;
    product->negates = false;
    memcpy(product->c, c, op->dst_count * sizeof *c);
    memcpy(product->d, op->dst, op->dst_count * sizeof *op->dst);

    uint8_t rows[MMA_MAX_ROWS * MAX_LINE_BYTES / 2];
    read_lines(rows, MMA_MAX_ROWS, product->line_bytes / 2, registers, op->src);
    spread_sparse(product, rows, read_word(registers, *metadata), *read_word(registers, *selector));
    read_lines(product->b, MMA_COLUMNS, product->line_bytes, registers, b);
}
