/* number.h: the scalar types that instructions' results are written in, and the floating-point
 * rules that many of them share.
 *
 * Nothing here branches, so that a loop over lanes that uses it becomes vector code.
 */
#pragma once

#include <assert.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define INLINE static inline __attribute__((always_inline))

typedef uint32_t u32;
typedef int32_t s32;
typedef uint64_t u64;
typedef int64_t s64;
typedef unsigned __int128 u128;
typedef __int128 s128;
typedef float f32;
typedef double f64;

static_assert(sizeof(f32) == sizeof(u32) && sizeof(f64) == sizeof(u64),
              "floats are copied to and from their bits");

#define F32_SIGN 0x80000000u
#define F32_EXPONENT 0x7f800000u
#define F32_NAN 0x7fffffffu /* the only NaN that single-precision arithmetic gives */
#define F64_SIGN (UINT64_C(1) << 63)
#define F64_EXPONENT UINT64_C(0x7ff0000000000000)
#define F64_QUIET (UINT64_C(1) << 51)
#define F64_NAN UINT64_C(0xfff8000000000000) /* the NaN of an invalid operation */
#define HALF_NAN 0x7fffu                     /* for both half and bfloat16 */

#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))

/* a b + c in double precision, for operands that need no rounding: fused where that is fast. */
#ifdef FP_FAST_FMA
#define EXACT_MULTIPLY_ADD fma
#else
#define EXACT_MULTIPLY_ADD(a, b, c) ((a) * (b) + (c))
#endif

INLINE u32 f32_bits(f32 x)
{
    u32 bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

INLINE f32 f32_from_bits(u32 bits)
{
    f32 x;
    memcpy(&x, &bits, sizeof x);
    return x;
}

INLINE u64 f64_bits(f64 x)
{
    u64 bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

INLINE f64 f64_from_bits(u64 bits)
{
    f64 x;
    memcpy(&x, &bits, sizeof x);
    return x;
}

/* All ones if `condition` holds. */
INLINE u32 mask_if(bool condition)
{
    return -(u32)condition;
}

INLINE s32 clamp_s32(s64 x)
{
    return (s32)LESSER(GREATER(x, INT32_MIN), INT32_MAX);
}

INLINE u32 canonical_f32_bits(f32 x)
{
    return isnan(x) ? F32_NAN : f32_bits(x);
}

/* A denormal becomes a zero of the same sign, if `enabled`. */
INLINE f32 flush_if(bool enabled, f32 x)
{
    u32 bits = f32_bits(x);
    /* With an exponent field of zero, every bit but the sign is cleared. */
    return f32_from_bits(bits & ~(mask_if(!(bits & F32_EXPONENT)) & mask_if(enabled) & ~F32_SIGN));
}

INLINE f32 flush(f32 x)
{
    return flush_if(true, x);
}

/* Into [+0, 1], with NaN going to 0. */
INLINE f32 saturate(f32 x)
{
    f32 positive = x > 0 ? x : 0;
    return LESSER(positive, 1);
}

/* These two prefer a number to a NaN, and put -0 below +0. */
INLINE f32 minimum(f32 a, f32 b)
{
    f32 lesser = ((b < a) | (isnan(a) != 0)) ? b : a;
    /* Equal values differ only if they are -0 and +0, and then ORing their bits gives -0. */
    return f32_from_bits(f32_bits(lesser) | (f32_bits(b) & mask_if(a == b)));
}

INLINE f32 maximum(f32 a, f32 b)
{
    return -minimum(-a, -b);
}

INLINE f64 quiet(f64 nan)
{
    return f64_from_bits(f64_bits(nan) | F64_QUIET);
}

/* Double precision keeps a NaN operand's payload: the first of those given here that has one. */
INLINE f64 propagate_nan(f64 result, f64 first, f64 second, f64 third)
{
    f64 nan = isnan(third) ? third : f64_from_bits(F64_NAN);
    nan = isnan(second) ? second : nan;
    nan = isnan(first) ? first : nan;
    return isnan(result) ? quiet(nan) : result;
}

/* Converts the half in the low 16 bits. A shift by 13 lines its fraction up with a float's, and 112
 * = 127 - 15 changes the exponent's bias. Infinity and NaN (exponent 0x7c00) take 112 more, to
 * reach 255. A denormal is read as 2^-14 (1 + fraction), and 2^-14 is then subtracted. */
INLINE f32 f16_to_f32(u32 half)
{
    u32 shifted = (half & 0x7fff) << 13, exponent = half & 0x7c00;
    u32 normal = shifted + (112u << 23) + (mask_if(exponent == 0x7c00) & 112u << 23);
    u32 denormal = f32_bits(f32_from_bits(shifted + (113u << 23)) - 0x1p-14f);
    return f32_from_bits((exponent ? normal : denormal) | (half & 0x8000) << 16);
}

INLINE f32 bf16_to_f32(u32 bfloat)
{
    return f32_from_bits(bfloat << 16);
}

/* Rounds to nearest, ties to even. Adding 0xfff and the lowest kept bit carries out of the 13
 * dropped bits just when that rounding goes up. For a denormal result, the host's adder rounds: the
 * last bit of 0.5f is worth 2^-24, as a denormal half's is. 0x7c00 is infinity. */
INLINE u32 f16_from_f32(f32 x)
{
    f32 size = fabsf(x);
    u32 bits = f32_bits(size);
    u32 normal = (bits - (112u << 23) + 0xfff + (bits >> 13 & 1)) >> 13;
    u32 denormal = f32_bits(size + 0.5f) - f32_bits(0.5f);
    u32 half = size < 0x1p-14f ? denormal : LESSER(normal, 0x7c00);
    return isnan(x) ? HALF_NAN : half | (f32_bits(x) >> 16 & 0x8000);
}

/* Rounds in the same way, dropping 16 bits. */
INLINE u32 bf16_from_f32(f32 x)
{
    u32 bits = f32_bits(x);
    return isnan(x) ? HALF_NAN : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}
