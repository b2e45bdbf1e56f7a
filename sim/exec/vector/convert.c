/* convert.c: the common forms of cvt. sim/exec/arith/any_convert.c has the rules for them all. */
#include "sim/exec/arith/lanewise.h"

#define SOURCE(word) extend(op->types[1], word)

/* A value out of range gives the nearest integer, and a NaN gives 0. C leaves such casts undefined,
 * so the value is first clamped: 0x1.fffffep30f is the largest float below 2^31. */
INLINE s32 f32_to_s32(f32 whole)
{
    s32 inside = (s32)LESSER(GREATER(whole, -0x1p31f), 0x1.fffffep30f);
    return (whole >= 0x1p31f ? INT32_MAX : inside) & (s32)mask_if(!isnan(whole));
}

INLINE u32 f32_to_u32(f32 whole)
{
    return (u32)LESSER(GREATER(whole, 0), 0x1.fffffep31f) | mask_if(whole >= 0x1p32f);
}

INLINE s32 f64_to_s32(f64 whole)
{
    return (s32)LESSER(GREATER(whole, -0x1p31), (f64)INT32_MAX);
}

/* Between the two precisions, a NaN keeps its sign and the top of its payload, and becomes quiet. A
 * double's fraction has 29 more bits than a float's, hence the shifts: 9 + 20, and 3 = 32 - 29.
 * 0x7fc00000 is a float's exponent field and quiet bit. */
INLINE f64 widen(f32 x)
{
    u32 bits = f32_bits(x);
    u64 nan = (u64)(bits & F32_SIGN) << 32 | F64_EXPONENT | F64_QUIET | (u64)(bits << 9) << 20;
    return isnan(x) ? f64_from_bits(nan) : x;
}

INLINE u32 narrow(f64 x)
{
    u32 high = (u32)(f64_bits(x) >> 32), low = (u32)f64_bits(x);
    f32 rounded = (f32)x;
    u32 nan = (high & F32_SIGN) | 0x7fc00000 | (high << 3 & ~F32_SIGN) | low >> 29;
    return isnan(rounded) ? nan : f32_bits(rounded);
}

UNARY(word_from_word, s32, u32, extend(op->types[0], (u32)SOURCE(a)));
UNARY(word_from_pair, s32, pair, extend(op->types[0], a.low));
UNARY(pair_from_unsigned, pair, u32, ((pair){(u32)SOURCE(a), 0}));
UNARY(pair_from_signed, pair, u32, ((pair){(u32)SOURCE(a), (u32)(SOURCE(a) >> 31)}));

UNARY(f32_from_signed, u32, u32, f32_bits((f32)SOURCE(a)));
UNARY(f32_from_u32, u32, u32, f32_bits((f32)a));
UNARY(f32_from_s64, u32, s64, f32_bits((f32)a));
UNARY(f32_from_u64, u32, u64, f32_bits((f32)a));
UNARY(f64_from_signed, u64, u32, f64_bits((f64)SOURCE(a)));
UNARY(f64_from_u32, u64, u32, f64_bits((f64)a));
UNARY(f64_from_s64, u64, s64, f64_bits((f64)a));
UNARY(f64_from_u64, u64, u64, f64_bits((f64)a));

UNARY(f64_from_f32, u64, f32, f64_bits(widen(a)));
UNARY(f32_from_f64, u32, f64, narrow(a));
UNARY(f32_from_f16, f32, u32, f16_to_f32(a));
UNARY(f32_from_bf16, u32, u32, a << 16);
UNARY(half_from_f32, u32, f32, f16_from_f32(a));
UNARY(bfloat_from_f32, u32, f32, bf16_from_f32(a));
BINARY(halves_from_f32, u32, f32, f32, f16_from_f32(a) << 16 | f16_from_f32(b));
BINARY(bfloats_from_f32, u32, f32, f32, bf16_from_f32(a) << 16 | bf16_from_f32(b));

#define TO_WHOLE(name, single, double_)                                                            \
    UNARY(f32_##name, f32, f32_mod, single(a));                                                    \
    UNARY(f64_##name, f64, f64, double_(a));                                                       \
    UNARY(s32_from_f32_##name, s32, f32_mod, f32_to_s32(single(a)));                               \
    UNARY(u32_from_f32_##name, u32, f32_mod, f32_to_u32(single(a)));                               \
    UNARY(s32_from_f64_##name, s32, f64, f64_to_s32(double_(a)))
TO_WHOLE(nearest, rintf, rint);
TO_WHOLE(truncated, truncf, trunc);
TO_WHOLE(floor, floorf, floor);
TO_WHOLE(ceiling, ceilf, ceil);

#define TO_WHOLE_FORMS(rounding, name)                                                             \
    CONVERSION(T(F32), T(F32), f32_##name, .needs = {rounding}, .allows = M(FTZ)),                 \
        CONVERSION(T(F64), T(F64), f64_##name, .needs = {rounding}),                               \
        CONVERSION(T(S32), T(F32), s32_from_f32_##name, .needs = {rounding},                       \
                   .allows = M(FTZ) | M(SAT)),                                                     \
        CONVERSION(T(U32), T(F32), u32_from_f32_##name, .needs = {rounding},                       \
                   .allows = M(FTZ) | M(SAT)),                                                     \
        CONVERSION(T(S32), T(F64), s32_from_f64_##name, .needs = {rounding}, .allows = M(SAT))

#define SIGNED_WORDS (T(S8) | T(S16) | T(S32))
#define UNSIGNED_WORDS (T(U8) | T(U16) | T(U32))
#define WORDS (SIGNED_WORDS | UNSIGNED_WORDS)
#define PAIRS (T(U64) | T(S64))

const Form IN_THIS_PATH(convert_forms)[] = {
    CONVERSION(WORDS, WORDS, word_from_word),
    CONVERSION(WORDS, PAIRS, word_from_pair),
    CONVERSION(PAIRS, UNSIGNED_WORDS, pair_from_unsigned),
    CONVERSION(PAIRS, SIGNED_WORDS, pair_from_signed),

    CONVERSION(T(F32), WORDS & ~T(U32), f32_from_signed, .needs = {M(RN)}),
    CONVERSION(T(F32), T(U32), f32_from_u32, .needs = {M(RN)}),
    CONVERSION(T(F32), T(S64), f32_from_s64, .needs = {M(RN)}),
    CONVERSION(T(F32), T(U64), f32_from_u64, .needs = {M(RN)}),
    CONVERSION(T(F64), WORDS & ~T(U32), f64_from_signed, .needs = {ROUNDING}),
    CONVERSION(T(F64), T(U32), f64_from_u32, .needs = {ROUNDING}),
    CONVERSION(T(F64), T(S64), f64_from_s64, .needs = {M(RN)}),
    CONVERSION(T(F64), T(U64), f64_from_u64, .needs = {M(RN)}),

    CONVERSION(T(F64), T(F32), f64_from_f32),
    CONVERSION(T(F32), T(F64), f32_from_f64, .needs = {M(RN)}),
    CONVERSION(T(F32), T(F16), f32_from_f16),
    CONVERSION(T(F32), T(BF16), f32_from_bf16),
    CONVERSION(T(F16), T(F32), half_from_f32, .needs = {M(RN)}),
    CONVERSION(T(BF16), T(F32), bfloat_from_f32, .needs = {M(RN)}),
    CONVERSION(T(F16X2), T(F32), halves_from_f32, .needs = {M(RN)}),
    CONVERSION(T(BF16X2), T(F32), bfloats_from_f32, .needs = {M(RN)}),

    TO_WHOLE_FORMS(M(RNI), nearest),
    TO_WHOLE_FORMS(M(RZI), truncated),
    TO_WHOLE_FORMS(M(RMI), floor),
    TO_WHOLE_FORMS(M(RPI), ceiling),
    END_OF_FORMS,
};
