/* atomic.c: a function for each operation and type, and the table that lists them. */
#include "sim/exec/arith/atomic.h"

#include "sim/exec/arith/form.h"
#include "sim/exec/arith/number.h"

#include <glib.h>

/* Defines an AtomicFn from an expression of a (in memory), b and c, which are of type `Word`. */
#define ATOMIC(name, Word, meaning)                                                                \
    static u64 name(u64 old, u64 operand, u64 swap)                                                \
    {                                                                                              \
        Word a = (Word)old, b = (Word)operand, c = (Word)swap;                                     \
        (void)a, (void)c;                                                                          \
        return (u64)(meaning)&UINT64_MAX >> (64 - 8 * sizeof(Word));                               \
    }

/* Defines NAME_f16, NAME_bf16 and their packed forms from a function of two floats. */
#define HALF_ATOMICS(name, function)                                                               \
    ATOMIC(name##_f16, uint16_t, f16_from_f32(function(f16_to_f32(a), f16_to_f32(b))))             \
    ATOMIC(name##_bf16, uint16_t, bf16_from_f32(function(bf16_to_f32(a), bf16_to_f32(b))))         \
    ATOMIC(name##_f16x2, u32, name##_f16(a, b, 0) | name##_f16(a >> 16, b >> 16, 0) << 16)         \
    ATOMIC(name##_bf16x2, u32, name##_bf16(a, b, 0) | name##_bf16(a >> 16, b >> 16, 0) << 16)

static f32 sum(f32 a, f32 b)
{
    return a + b;
}

/* L2's adder passes a NaN on as it is, without making it quiet. */
static f64 sum_in_l2(f64 a, f64 b)
{
    return isnan(b) ? b : isnan(a) ? a : propagate_nan(a + b, 0, 0, 0);
}

static f64 sum_in_sm(f64 a, f64 b)
{
    return propagate_nan(a + b, a, b, 0);
}

ATOMIC(and_bits, u64, (a & b))
ATOMIC(or_bits, u64, a | b)
ATOMIC(xor_bits, u64, a ^ b)
ATOMIC(exchange, u64, b)
ATOMIC(swap_16, uint16_t, a == b ? c : a)
ATOMIC(swap_32, u32, a == b ? c : a)
ATOMIC(swap_64, u64, a == b ? c : a)
ATOMIC(add_32, u32, a + b)
ATOMIC(add_64, u64, a + b)
ATOMIC(increment, u32, a >= b ? 0 : a + 1)
ATOMIC(decrement, u32, a == 0 || a > b ? b : a - 1)
ATOMIC(min_u32, u32, LESSER(a, b))
ATOMIC(min_s32, s32, LESSER(a, b))
ATOMIC(min_u64, u64, LESSER(a, b))
ATOMIC(min_s64, s64, LESSER(a, b))
ATOMIC(max_u32, u32, GREATER(a, b))
ATOMIC(max_s32, s32, GREATER(a, b))
ATOMIC(max_u64, u64, GREATER(a, b))
ATOMIC(max_s64, s64, GREATER(a, b))
ATOMIC(add_f32, u32, canonical_f32_bits(f32_from_bits(a) + f32_from_bits(b)))
ATOMIC(add_f32_flushed, u32,
       canonical_f32_bits(flush(flush(f32_from_bits(a)) + flush(f32_from_bits(b)))))
ATOMIC(add_f64_in_l2, u64, f64_bits(sum_in_l2(f64_from_bits(a), f64_from_bits(b))))
ATOMIC(add_f64, u64, f64_bits(sum_in_sm(f64_from_bits(a), f64_from_bits(b))))
HALF_ATOMICS(add, sum)
HALF_ATOMICS(min, minimum)
HALF_ATOMICS(max, maximum)

typedef struct atomic_form {
    Modifier operation;
    TypeSet types;
    AtomicFn *function;
    AtomicFn *in_shared; /* where that differs */
} AtomicForm;

#define ROW(id, type_set, ...)                                                                     \
    {                                                                                              \
        .operation = MOD_##id, .types = (type_set), .function = __VA_ARGS__                        \
    }
#define HALF_ROWS(id, name)                                                                        \
    ROW(id, T(F16), name##_f16), ROW(id, T(BF16), name##_bf16), ROW(id, T(F16X2), name##_f16x2),   \
        ROW(id, T(BF16X2), name##_bf16x2)

static const AtomicForm forms[] = {
    ROW(AND, INT32 | INT64, and_bits),
    ROW(OR, INT32 | INT64, or_bits),
    ROW(XOR, INT32 | INT64, xor_bits),
    ROW(EXCH, INT32 | INT64, exchange),
    ROW(CAS, INT16, swap_16),
    ROW(CAS, INT32, swap_32),
    ROW(CAS, INT64, swap_64),
    ROW(ADD, INT32, add_32),
    ROW(ADD, INT64, add_64),
    ROW(INC, T(U32), increment),
    ROW(DEC, T(U32), decrement),
    ROW(MIN, T(U32), min_u32),
    ROW(MIN, T(S32), min_s32),
    ROW(MIN, T(U64), min_u64),
    ROW(MIN, T(S64), min_s64),
    ROW(MAX, T(U32), max_u32),
    ROW(MAX, T(S32), max_s32),
    ROW(MAX, T(U64), max_u64),
    ROW(MAX, T(S64), max_s64),
    ROW(ADD, T(F32), add_f32_flushed, .in_shared = add_f32),
    ROW(ADD, T(F64), add_f64_in_l2, .in_shared = add_f64),
    HALF_ROWS(ADD, add),
    HALF_ROWS(MIN, min),
    HALF_ROWS(MAX, max),
};

AtomicFn *atomic_bind(const Op *op, Space space)
{
    for (const AtomicForm *form = forms; form < forms + G_N_ELEMENTS(forms); form++)
        if (op_has(op, form->operation) && form->types >> op->types[0] & 1)
            return space == SPACE_SHARED && form->in_shared ? form->in_shared : form->function;
    return NULL;
}
