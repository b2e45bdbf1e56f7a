/* approximate.c: the .approx instructions of single and double precision, and div.full.
 *
 * Each is the sequence that ptxas puts around the special function unit. Without .ftz, that scales
 * what would be denormal into range and back.
 */
#include "sim/exec/arith/lanewise.h"
#include "sim/exec/vector/rounding.h"
#include "sim/exec/vector/special_functions.h"

/* Like BINARY, with two more steps: the `argument` is made from a and b, and the `meaning` also has
 * y, which is the unit's `function` of that. */
#define SPECIAL(name, R, A, B, function, argument, meaning)                                        \
    ROUTINE(name, OPERANDS(R) "=" OPERANDS(A) OPERANDS(B))                                         \
    {                                                                                              \
        const Operand *next = op->src;                                                             \
        DECLARE_SOURCE(A, first);                                                                  \
        DECLARE_SOURCE(B, second);                                                                 \
        alignas(64) f32 arguments[WARP_SIZE];                                                      \
        alignas(64) f64 values[WARP_SIZE];                                                         \
        Lanes positions;                                                                           \
        EACH_LANE (lane) {                                                                         \
            A a = SOURCE_VALUE(A, first);                                                          \
            B b = SOURCE_VALUE(B, second);                                                         \
            (void)a, (void)b;                                                                      \
            arguments[lane] = (argument);                                                          \
            positions.lane[lane] = function##_position(arguments[lane]);                           \
        }                                                                                          \
        interpolate(values, &function##_table, &positions);                                        \
        DECLARE_RESULT();                                                                          \
        EACH_LANE (lane) {                                                                         \
            A a = SOURCE_VALUE(A, first);                                                          \
            B b = SOURCE_VALUE(B, second);                                                         \
            (void)a, (void)b;                                                                      \
            f32 y = function##_result(arguments[lane], values[lane]);                              \
            R value = (meaning);                                                                   \
            SET_RESULT(R, value);                                                                  \
        }                                                                                          \
        WRITE_RESULT(R);                                                                           \
    }

/* `scale` for a denormal that .ftz does not flush, and otherwise 1. With .ftz, the mask turns the
 * threshold, the least normal number, into 0. */
INLINE f32 if_denormal(const Op *op, f32 x, f32 scale)
{
    return fabsf(x) < f32_from_bits(f32_bits(0x1p-126f) & ~mask_if(op_has(op, MOD_FTZ))) ? scale
                                                                                         : 1;
}

/* What to multiply a divisor by. One above 2^126 has a denormal reciprocal, so it is scaled by a
 * quarter, which takes 2 from the scale's exponent field. */
INLINE f32 divisor_scale(const Op *op, f32 x, bool scales_huge)
{
    u32 quarters = mask_if(fabsf(x) > 0x1p126f) & mask_if(scales_huge);
    return f32_from_bits(f32_bits(if_denormal(op, x, 0x1p24f)) - (quarters & 2 << FRACTION_BITS));
}
#define RCP_SCALE divisor_scale(op, a, !op_has(op, MOD_FTZ))
#define DIV_SCALE divisor_scale(op, b, op_has(op, MOD_FULL))

/* a * b, flushed if the operation has .ftz. Without it, the mask turns flush_tiny's second argument
 * into a NaN, so that nothing is flushed. */
INLINE f32 product(const Op *op, f32 a, f32 b)
{
    a = flush_for(op, a);
    return flush_tiny(a * b, f32_from_bits(f32_bits(2 * a * b) | mask_if(!op_has(op, MOD_FTZ))));
}

/* Whether 2^x is a denormal, and so computed as the square of its root. With .ftz, the mask turns
 * the threshold into a NaN, so that the answer is no. */
INLINE bool is_halved(const Op *op, f32 x)
{
    return x < f32_from_bits(f32_bits(-126) | mask_if(op_has(op, MOD_FTZ)));
}

/* The unit reads and writes only the high word of a double. This is that word's fraction and the
 * last bit of its exponent, as a float from 1 to 4. The XOR with 1.0 removes the bias from that
 * bit, and the shift widens 20 bits of fraction to a float's 23. */
INLINE f32 reduced(f64 x)
{
    return f32_from_bits(f32_bits(1) + ((u32)((f64_bits(x) ^ f64_bits(1)) >> 32) << 3 & 0xffffff));
}

/* What `reduced` leaves out: a power of four, a zero, an infinity or a NaN. */
INLINE f64 remaining(f64 x)
{
    f64 high = f64_from_bits(f64_bits(x) >> 32 << 32);
    f64 power = f64_from_bits(f64_bits(x) & (F64_SIGN | F64_EXPONENT));
    return isnan(high) ? high : f64_bits(x) >> 52 & 1 ? power : power / 2;
}

/* x as the unit writes it: with a low word of zero, and flushed if it is denormal. */
INLINE u64 high_word_of(f64 x)
{
    u64 kept = fabs(x) < 0x1p-1022 ? F64_SIGN : (u64)UINT32_MAX << 32;
    return isnan(x) ? (u64)F32_NAN << 32 : f64_bits(x) & kept;
}

/* A denormal is multiplied by the square of this, and its reciprocal root then by this. */
INLINE f64 root_scale(f64 x)
{
    return x < 0x1p-1022 ? 0x1p27 : 1;
}

INLINE f64 scaled_for_root(f64 x)
{
    return x * (root_scale(x) * root_scale(x));
}

/* One step of refinement, by the series 1 / sqrt(1 - e) = 1 + e / 2 + 3 e^2 / 8 + ... */
INLINE f64 refined_reciprocal_root(f64 x, f32 of_reduced)
{
    f64 scaled = scaled_for_root(x);
    f64 guess = f64_from_bits(high_word_of(of_reduced / sqrt(remaining(scaled))));
    f64 error = fma(scaled, -(guess * guess), 1);
    f64 result = fma(fma(error, 0.375, 0.5), guess * error, guess) * root_scale(x);
    return isnan(result) ? guess : result;
}

/* A denormal argument is scaled by 2^24, so its root by 2^12, and its logarithm grows by 24. */
SPECIAL(rcp_f32, f32, f32, none, reciprocal, (a * RCP_SCALE), (y * RCP_SCALE))
SPECIAL(div_f32, f32_mod, f32_mod, f32_mod, reciprocal, (b * DIV_SCALE),
        product(op, (a * DIV_SCALE), y))
SPECIAL(sqrt_f32, f32, f32, none, root, (a * if_denormal(op, a, 0x1p24f)),
        (y * if_denormal(op, a, 0x1p-12f)))
SPECIAL(rsqrt_f32, f32, f32, none, reciprocal_root, (a * if_denormal(op, a, 0x1p24f)),
        (y * if_denormal(op, a, 0x1p12f)))
SPECIAL(ex2, f32, f32, none, exponential, (a * (is_halved(op, a) ? 0.5f : 1)),
        (y * (is_halved(op, a) ? y : 1)))
SPECIAL(lg2, f32, f32, none, logarithm, (a * if_denormal(op, a, 0x1p24f)),
        y - (if_denormal(op, a, 25) - 1))
SPECIAL(sin_f32, f32, f32, none, sine, a, y)
SPECIAL(cos_f32, f32, f32, none, cosine, a, y)
SPECIAL(tanh_f32, f32, f32, none, tanh, a, y)
SPECIAL(gross_rcp, u64, f64, none, reciprocal, reduced(a), high_word_of(y / remaining(a)))
SPECIAL(gross_rsqrt, u64, f64, none, reciprocal_root, reduced(a),
        high_word_of(y / sqrt(remaining(a))))
SPECIAL(rsqrt_f64, f64, f64, none, reciprocal_root, reduced(scaled_for_root(a)),
        refined_reciprocal_root(a, y))

#define APPROXIMATE(id, name) FORM(id, T(F32), name, .needs = {M(APPROX)}, .allows = M(FTZ))

const Form IN_THIS_PATH(approximate_forms)[] = {
    APPROXIMATE(RCP, rcp_f32),
    APPROXIMATE(SQRT, sqrt_f32),
    APPROXIMATE(RSQRT, rsqrt_f32),
    APPROXIMATE(EX2, ex2),
    APPROXIMATE(LG2, lg2),
    APPROXIMATE(SIN, sin_f32),
    APPROXIMATE(COS, cos_f32),
    FORM(DIV, T(F32), div_f32, .needs = {M(APPROX) | M(FULL)}, .allows = M(FTZ)),
    FORM(TANH, T(F32), tanh_f32, .needs = {M(APPROX)}),
    FORM(RCP, T(F64), gross_rcp, .needs = {M(APPROX), M(FTZ)}),
    FORM(RSQRT, T(F64), gross_rsqrt, .needs = {M(APPROX), M(FTZ)}),
    FORM(RSQRT, T(F64), rsqrt_f64, .needs = {M(APPROX)}),
    END_OF_FORMS,
};
