/* float.c: correctly rounded arithmetic in single and double precision.
 *
 * IEEE 754 leaves nothing open but NaNs, so the host's own arithmetic does the work.
 */
#include "sim/exec/vector/extremum.h"
#include "sim/exec/vector/rounding.h"

UNARY(saturate_f32, u32, f32_mod, f32_bits(saturate(a)));

/* Runs `routine` under the operation's rounding mode, and then saturates its result if need be. */
static void run_modified(ComputeFn *routine, const Op *op, const Registers *registers,
                         LaneMask mask)
{
    if (op_has_any(op, DIRECTED))
        run_directed(routine, op, registers, mask);
    else
        routine(op, registers, mask);
    if (op_has(op, MOD_SAT))
        saturate_f32(&(Op){.dst = {op->dst[0]}, .src = {op->dst[0]}}, registers, mask);
}

/* From NAME_f32, NAME_ftz and NAME_f64, defines the routines for their other modifiers. */
#define MODIFIED(name, words, pairs)                                                               \
    ROUTINE(name##_f32_modified, "r=" words)                                                       \
    {                                                                                              \
        run_modified(op_has(op, MOD_FTZ) ? name##_ftz : name##_f32, op, registers, mask);          \
    }                                                                                              \
    ROUTINE(name##_f64_modified, "rr=" pairs)                                                      \
    {                                                                                              \
        run_modified(name##_f64, op, registers, mask);                                             \
    }

#define ROUNDED_UNARY(name, single, double_)                                                       \
    UNARY(name##_f32, f32, f32, single);                                                           \
    UNARY(name##_ftz, f32_ftz, f32_ftz, single);                                                   \
    UNARY(name##_f64, f64, f64, double_);                                                          \
    MODIFIED(name, "r", "rr")

#define ROUNDED_BINARY(name, meaning, flushed)                                                     \
    BINARY(name##_f32, f32, f32, f32, meaning);                                                    \
    BINARY(name##_ftz, f32_ftz, f32_ftz, f32_ftz, flushed);                                        \
    BINARY(name##_f64, f64, f64, f64, meaning);                                                    \
    MODIFIED(name, "rr", "rrrr")

ROUNDED_BINARY(add, a + b, a + b)
ROUNDED_BINARY(sub, a - b, a - b)
ROUNDED_BINARY(mul, (a * b), flush_tiny((a * b), (2 * a * b)))
ROUNDED_BINARY(div, a / b, a / b)
ROUNDED_UNARY(rcp, 1 / a, 1 / a)
ROUNDED_UNARY(sqrt, sqrtf(a), sqrt(a))

TERNARY(fma_f32, f32, f32, f32, f32, fmaf(a, b, c));
TERNARY(fma_ftz, f32_ftz, f32_ftz, f32_ftz, f32_ftz,
        flush_tiny(fmaf(a, b, c), fmaf(2 * a, b, 2 * c)));
TERNARY(fma_f64, f64, f64, f64, f64, fma(a, b, c));
MODIFIED(fma, "rrr", "rrrrrr")

INLINE f64 minimum_f64(f64 a, f64 b)
{
    f64 lesser = ((b < a) | (isnan(a) != 0)) ? b : a;
    return a == b ? f64_from_bits(f64_bits(a) | f64_bits(b)) : lesser;
}

INLINE u32 with_sign_of(u32 a, u32 b)
{
    return (a & F32_SIGN) | (b & ~F32_SIGN);
}

UNARY(abs_f32, f32, f32_mod, fabsf(a));
UNARY(neg_f32, f32, f32_mod, -a);
UNARY(abs_f64, f64, f64, fabs(a));
UNARY(neg_f64, f64, f64, -a);
BINARY(copysign_f32, u32, u32, u32, with_sign_of(a, b));
BINARY(copysign_f64, pair, pair, pair, ((pair){b.low, with_sign_of(a.high, b.high)}));
BINARY(min_f32, f32, f32, f32, minimum(a, b));
BINARY(max_f32, f32, f32, f32, maximum(a, b));
BINARY(extremum_f32, f32, f32_mod, f32_mod, modified_extremum(op, a, b));
BINARY(min_f64, f64, f64, f64, minimum_f64(a, b));
BINARY(max_f64, f64, f64, f64, -minimum_f64(-a, -b));

/* `rounding` is ROUNDING if the instruction must name its rounding mode, and otherwise 0. */
#define ROUNDED_FORMS(id, name, rounding, sat)                                                     \
    FORM(id, T(F32), name##_f32, .needs = {M(RN) & (rounding)}, .allows = M(RN)),                  \
        FORM(id, T(F32), name##_ftz, .needs = {M(RN) & (rounding)}, .allows = M(RN) | M(FTZ)),     \
        FORM(id, T(F64), name##_f64, .needs = {M(RN) & (rounding)}, .allows = M(RN)),              \
        FORM(id, T(F32), name##_f32_modified, .needs = {rounding},                                 \
             .allows = ROUNDING | M(FTZ) | (sat)),                                                 \
        FORM(id, T(F64), name##_f64_modified, .needs = {DIRECTED})

const Form IN_THIS_PATH(float_forms)[] = {
    ROUNDED_FORMS(ADD, add, 0, M(SAT)),
    ROUNDED_FORMS(SUB, sub, 0, M(SAT)),
    ROUNDED_FORMS(MUL, mul, 0, M(SAT)),
    ROUNDED_FORMS(FMA, fma, 0, M(SAT)),
    ROUNDED_FORMS(MAD, fma, 0, M(SAT)),
    ROUNDED_FORMS(DIV, div, ROUNDING, 0),
    ROUNDED_FORMS(RCP, rcp, ROUNDING, 0),
    ROUNDED_FORMS(SQRT, sqrt, ROUNDING, 0),

    FORM(CVT, T(F32), saturate_f32, .second_types = T(F32), .needs = {M(SAT)}, .allows = M(FTZ)),
    FORM(ABS, T(F32), abs_f32, .allows = M(FTZ)),
    FORM(NEG, T(F32), neg_f32, .allows = M(FTZ)),
    FORM(ABS, T(F64), abs_f64),
    FORM(NEG, T(F64), neg_f64),
    FORM(COPYSIGN, T(F32), copysign_f32),
    FORM(COPYSIGN, T(F64), copysign_f64),
    FORM(MIN, T(F32), min_f32),
    FORM(MAX, T(F32), max_f32),
    FORM(MIN, T(F32), extremum_f32, .allows = M(FTZ) | EXTREMUM_MODIFIERS),
    FORM(MAX, T(F32), extremum_f32, .allows = M(FTZ) | EXTREMUM_MODIFIERS),
    FORM(MIN, T(F64), min_f64),
    FORM(MAX, T(F64), max_f64),
    END_OF_FORMS,
};
