/* tensor_sum.h: how the H100's tensor cores round a sum of products.
 *
 * For each element of D, the K products are exact. They and C are aligned to the largest exponent
 * among them and cut off 25 bits below it. Their sum is exact too, and is then cut off to single
 * precision, or rounded to nearest for half. A product's exponent is the sum of its factors'.
 */
#pragma once

#include "sim/exec/vector/rounding.h"

/* Terms are never aligned to an exponent below LEAST_ALIGNMENT. NO_EXPONENT is so low that any
 * product with a zero stays below that. */
enum { KEPT_BITS = 25, LEAST_ALIGNMENT = -133, NO_EXPONENT = -1000 };

#define TF32_BITS 0xffffe000u /* of its word */

/* Of the least normal number. Call it outside a loop, or gcc does not vectorise that. */
INLINE s32 least_exponent(Type type)
{
    return type == TYPE_E4M3 ? -6 : type == TYPE_F16 || type == TYPE_E5M2 ? -14 : -126;
}

/* A denormal has its type's `least` exponent, and zero has none. */
INLINE s32 exponent_of(f32 x, s32 least)
{
    s32 exponent = (s32)((f32_bits(x) & F32_EXPONENT) >> 23) - 127;
    return x == 0 ? NO_EXPONENT : GREATER(exponent, least);
}

/* 2^exponent, made by filling in a double's biased exponent field. */
INLINE f64 two_to(s32 exponent)
{
    return f64_from_bits((u64)(exponent + 1023) << 52);
}

/* Rounds a sum to single precision: towards zero, by taking 1 from the bits of a nearest float that
 * is too large, though overflow gives infinity. For a half it rounds to odd instead, and 2^-25 or
 * less will become zero. A result of zero is always positive. */
INLINE f32 shorten(f64 sum, bool for_half)
{
    f32 nearest = (f32)sum, error = sign_of(sum - nearest);
    bool too_large = (fabs((f64)nearest) > fabs(sum)) & (fabs(sum) < 0x1p128);
    f32 cut = f32_from_bits(f32_bits(nearest) - too_large);
    f32 kept = for_half ? round_to_odd(nearest, error) : cut;
    return fabsf(kept) <= (for_half ? 0x1p-25f : 0) ? 0 : kept;
}
