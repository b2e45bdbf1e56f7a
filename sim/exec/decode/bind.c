/* bind.c: find the routine for an operation in the tables of forms. */
#include "sim/exec/decode/bind.h"

#include "sim/exec/arith/form.h"
#include "sim/exec/tensor/product.h"

#include <glib.h>

#define VECTOR_TABLE(name) extern const Form name##_plain[], name##_avx2[], name##_avx512[];
#define SCALAR_TABLE(name) extern const Form name[];
#include "sim/exec/decode/tables.def"
#undef VECTOR_TABLE
#undef SCALAR_TABLE

extern const MmaRoutines mma_routines_plain, mma_routines_avx2, mma_routines_avx512;
extern const ProductRoutines product_routines_plain, product_routines_avx2, product_routines_avx512;

static_assert(VECTOR_PLAIN == 0 && VECTOR_AVX2 == 1 && VECTOR_AVX512 == 2,
              "IN_EACH_PATH lists the paths in this order");

static const Form *const tables[][VECTOR_AVX512 + 1] = {
#define VECTOR_TABLE(name) {IN_EACH_PATH(name)},
#define SCALAR_TABLE(name) {name, name, name},
#include "sim/exec/decode/tables.def"
#undef VECTOR_TABLE
#undef SCALAR_TABLE
};

static bool types_match(const Form *form, const Op *op)
{
    TypeSet second = form->second_types ? form->second_types : T(NONE);
    /* A TypeSet has a bit for each Type, so `set >> type & 1` tests membership. */
    return form->types >> op->types[0] & second >> op->types[1] & 1;
}

static bool modifiers_match(const Form *form, const Op *op)
{
    for (size_t i = 1; i < G_N_ELEMENTS(op->modifiers); i++)
        if (op->modifiers[i])
            return false;
    ModifierSet known = form->allows;
    for (size_t i = 0; i < G_N_ELEMENTS(form->needs); i++) {
        if (form->needs[i] && __builtin_popcountll(op->modifiers[0] & form->needs[i]) != 1)
            return false;
        known |= form->needs[i];
    }
    return !op_has_any(op, ~known);
}

static bool operands_match(const Form *form, const Op *op)
{
    char kinds[MAX_DESTINATIONS + MAX_SOURCES + 2], *end = kinds;
    for (unsigned i = 0; i < op->dst_count; i++)
        *end++ = operand_is_predicate(op->dst[i]) ? 'p' : 'r';
    *end++ = '=';
    for (unsigned i = 0; i < op->src_count; i++)
        *end++ = operand_is_predicate(op->src[i]) ? 'p' : 'r';
    *end = '\0';
    return g_pattern_match_simple(form->operands, kinds);
}

static ProductRoutines product_routines_for(VectorPath path)
{
    return (ProductRoutines[]){IN_EACH_PATH(product_routines)}[path];
}

ActionFn *wgmma_bind(VectorPath path)
{
    return product_routines_for(path).wgmma;
}

ComputeFn *compute_bind(const Kernel *kernel, const Op *op, VectorPath path)
{
    (void)kernel;
    if (op->opcode == OP_MMA && op_has(op, MOD_SPARSE))
        return sparse_mma_is_supported(op) ? product_routines_for(path).sparse_mma : NULL;
    if (op->opcode == OP_MMA || op->opcode == OP_MOVMATRIX) {
        const MmaRoutines routines[] = {IN_EACH_PATH(mma_routines)};
        return mma_bind(op, &routines[path]);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        for (const Form *form = tables[i][path]; form->routine; form++)
            if (form->opcode == op->opcode && types_match(form, op) && modifiers_match(form, op) &&
                operands_match(form, op))
                return form->routine;
    return NULL;
}
