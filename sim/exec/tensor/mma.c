/* mma.c: the shapes and types that mma has; its one irregular shape; and movmatrix. */
#include "sim/exec/tensor/mma.h"

#include "sim/exec/arith/lanewise.h"

#include <glib.h>

enum { QUAD_K = 4, QUAD_RESULTS = 8, QUAD_PRODUCTS = 4 };

static u32 half_of(const Registers *registers, const Operand *words, unsigned lane, unsigned index)
{
    return read_word(registers, words[index / 2])[lane] >> index % 2 * 16 & 0xffff;
}

static void transpose(const Op *op, const Registers *registers, LaneMask mask)
{
    Lanes result;
    EACH_LANE (lane) {
        unsigned row = lane / LANES_PER_ROW, column = lane % LANES_PER_ROW * 2;
        unsigned from = column * LANES_PER_ROW + row / 2;
        result.lane[lane] = half_of(registers, op->src, from, row % 2) |
                            half_of(registers, op->src, from + LANES_PER_ROW, row % 2) << 16;
    }
    write_word(registers, op->dst[0], &result, mask);
}

/* Volta's m8n8k4 is four separate products, each in a quad of lanes and the quad 16 above it, so
 * bits 2 and 3 of a lane's number (0xc) name its product. This is element k of A's row or B's
 * column `line`, in the product that `lane` belongs to. */
static f32 quad_element(const Registers *registers, const Operand *words, bool along_k,
                        unsigned lane, unsigned line, unsigned k)
{
    unsigned quad = (lane & 0xc) | line / 4 * 16;
    return f16_to_f32(along_k ? half_of(registers, words, quad + line % 4, k)
                              : half_of(registers, words, quad + k, line % 4));
}

/* Where a lane's element i of such a C or D is. */
static void quad_place(Type type, unsigned lane, unsigned i, unsigned *row, unsigned *column)
{
    *row = lane / 16 * 4 + (type == TYPE_F16 ? lane % 4 : (lane & 1) + (i & 2));
    *column = type == TYPE_F16 ? i : (i & 4) + (lane & 2) + (i & 1);
}

static f32 quad_result(const Op *op, const Registers *registers, unsigned lane, unsigned i)
{
    bool a_by_rows = op_has(op, MOD_ROW) && !op_has(op, MOD_TRANS);
    bool b_by_columns = op_has(op, MOD_COL) && !op_has(op, MOD_TRANS);
    unsigned row, column;
    quad_place(op->types[D_TYPE], lane, i, &row, &column);
    f32 products[QUAD_K];
    for (unsigned k = 0; k < QUAD_K; k++)
        products[k] = quad_element(registers, op->src, a_by_rows, lane, row, k) *
                      quad_element(registers, op->src + 2, b_by_columns, lane, column, k);
    const Operand *c = op->src + 4;
    f32 sum = op->types[C_TYPE] == TYPE_F32
                  ? f32_from_bits(read_word(registers, c[i])[lane])
                  : f16_to_f32(half_of(registers, c, (lane & ~3u) + row % 4, column));
    /* From sm_80 this shape is emulated with ordinary arithmetic, in these orders. */
    if (op->types[D_TYPE] == TYPE_F16)
        return sum + (products[0] + products[1]) + (products[2] + products[3]);
    return sum + (0.0f + products[0] + products[1] + products[2] + products[3]);
}

static void multiply_in_quads(const Op *op, const Registers *registers, LaneMask mask)
{
    Lanes results[QUAD_RESULTS] = {0};
    EACH_LANE (lane) {
        for (unsigned i = 0; i < QUAD_RESULTS; i++) {
            f32 result = quad_result(op, registers, lane, i);
            if (op->types[D_TYPE] == TYPE_F16)
                results[i / 2].lane[lane] |= f16_from_f32(result) << i % 2 * 16;
            else
                results[i].lane[lane] = canonical_f32_bits(result);
        }
    }
    for (unsigned i = 0; i < op->dst_count; i++)
        write_word(registers, op->dst[i], &results[i], mask);
}

typedef struct shape {
    TypeSet inputs, accumulators;
    unsigned m;
    unsigned depths; /* the values of K, ORed together: all are powers of two */
    size_t routine;  /* its place in MmaRoutines */
} Shape;

#define SHAPE(inputs, accumulators, m, depths, routine)                                            \
    {                                                                                              \
        inputs, accumulators, m, depths, offsetof(MmaRoutines, routine)                            \
    }

static const Shape shapes[] = {
    SHAPE(T(F16), T(F16) | T(F32), 16, 8 | 16, narrow_floats),
    SHAPE(T(BF16), T(F32), 16, 8 | 16, narrow_floats),
    SHAPE(T(TF32), T(F32), 16, 4 | 8, narrow_floats),
    SHAPE(T(E4M3) | T(E5M2), T(F16) | T(F32), 16, 16 | 32, float8s),
    SHAPE(T(F64), T(F64), 8, 4, doubles),
    SHAPE(T(F64), T(F64), 16, 4 | 8 | 16, doubles),
    SHAPE(T(U8) | T(S8), T(S32), 8, 16, integers),
    SHAPE(T(U8) | T(S8), T(S32), 16, 16 | 32, integers),
    SHAPE(T(U4) | T(S4), T(S32), 8, 32, integers),
    SHAPE(T(U4) | T(S4), T(S32), 16, 32 | 64, integers),
    SHAPE(T(B1), T(S32), 8, 128, integers),
    SHAPE(T(B1), T(S32), 16, 128 | 256, integers),
};

static bool has_types(const Op *op, TypeSet inputs, TypeSet accumulators)
{
    return inputs >> op->types[A_TYPE] & inputs >> op->types[B_TYPE] &
           accumulators >> op->types[C_TYPE] & accumulators >> op->types[D_TYPE] & 1;
}

static bool has_operands(const Op *op, unsigned products)
{
    return op->dst_count == fragment_words(products * op->m, op->n, op->types[D_TYPE]) &&
           op->src_count == fragment_words(products * (op->m + op->n), op->k, op->types[A_TYPE]) +
                                fragment_words(products * op->m, op->n, op->types[C_TYPE]);
}

ComputeFn *mma_bind(const Op *op, const MmaRoutines *routines)
{
    if (op->opcode == OP_MOVMATRIX)
        return op->types[0] == TYPE_B16 && op->dst_count == 1 && op->src_count == 1 ? transpose
                                                                                    : NULL;
    /* K must be a power of two, for the test against Shape.depths below. */
    if (op->n != MMA_COLUMNS || lane_count(op->k) != 1)
        return NULL;
    if (op->m == TILE_ROWS && op->k == QUAD_K && has_types(op, T(F16), T(F16) | T(F32))) {
        bool narrows = op->types[D_TYPE] == TYPE_F16 && op->types[C_TYPE] == TYPE_F32;
        return has_operands(op, QUAD_PRODUCTS) && !narrows ? multiply_in_quads : NULL;
    }
    if (!op_has(op, MOD_ROW) || !op_has(op, MOD_COL) || op_has(op, MOD_TRANS) ||
        !has_operands(op, 1))
        return NULL;

    for (const Shape *shape = shapes; shape < shapes + G_N_ELEMENTS(shapes); shape++)
        if (shape->m == op->m && shape->depths & op->k &&
            has_types(op, shape->inputs, shape->accumulators))
            return G_STRUCT_MEMBER(ComputeFn *, routines, shape->routine);
    return NULL;
}
