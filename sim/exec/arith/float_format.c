/* float_format.c: rounding to any floating-point format, in integer arithmetic.
 *
 * `size` is always an encoding without its sign bit. These are ordered as their values are, so the
 * one after the largest finite number is infinity. `steps` counts binades above the denormals' own,
 * whose last bit is worth the same as the least normal number's.
 */
#include "sim/exec/arith/float_format.h"

const FloatFormat *float_format(Type type)
{
    static const FloatFormat formats[TYPE_COUNT] = {
        [TYPE_E4M3] = {4, 3, 0, true},    [TYPE_E4M3X2] = {4, 3, 0, true},
        [TYPE_E5M2] = {5, 2, 0, false},   [TYPE_E5M2X2] = {5, 2, 0, false},
        [TYPE_F16] = {5, 10, 0, false},   [TYPE_F16X2] = {5, 10, 0, false},
        [TYPE_BF16] = {8, 7, 0, false},   [TYPE_BF16X2] = {8, 7, 0, false},
        [TYPE_TF32] = {8, 10, 13, false}, [TYPE_F32] = {8, 23, 0, false},
        [TYPE_F64] = {11, 52, 0, false},
    };
    return &formats[type];
}

static u64 sign_bit(const FloatFormat *format)
{
    return UINT64_C(1) << (format->exponent_bits + format->fraction_bits);
}

static u64 largest_finite(const FloatFormat *format)
{
    return sign_bit(format) - 1 -
           (format->without_infinity ? 1 : UINT64_C(1) << format->fraction_bits);
}

/* The power of two that the last bit of a denormal is worth. */
static int least_exponent(const FloatFormat *format)
{
    return 2 - (1 << (format->exponent_bits - 1)) - (int)format->fraction_bits;
}

f64 float_decode(const FloatFormat *format, u64 bits)
{
    bits >>= format->padding;
    u64 size = bits & (sign_bit(format) - 1);
    f64 sign = bits & sign_bit(format) ? -1 : 1;
    if (size > largest_finite(format))
        return size == largest_finite(format) + 1 && !format->without_infinity ? sign * INFINITY
                                                                               : NAN;
    u64 steps = GREATER(size >> format->fraction_bits, 1) - 1;
    u64 significand = size - (steps << format->fraction_bits);
    return sign * ldexp((f64)significand, least_exponent(format) + (int)steps);
}

static bool rounds_outwards(Rounding rounding, bool negative)
{
    return rounding == (negative ? ROUND_DOWN : ROUND_UP);
}

/* magnitude / 2^shift, for a positive shift. */
static u64 shift_rounded(u64 magnitude, int shift, Rounding rounding, bool negative)
{
    /* Fixed point, with 64 bits on each side. A longer shift leaves only a nonzero remainder. */
    u128 fixed = (u128)magnitude << 64 >> LESSER(shift, 64);
    u64 whole = (u64)(fixed >> 64), rest = shift > 64 ? 1 : (u64)fixed, half = UINT64_C(1) << 63;
    if (rounding == ROUND_NEAREST_EVEN)
        return whole + (rest > half || (rest == half && whole & 1));
    return whole + (rest && rounds_outwards(rounding, negative));
}

static u64 with_sign(const FloatFormat *format, bool negative, u64 size)
{
    return (negative ? size | sign_bit(format) : size) << format->padding;
}

u64 float_encode_scaled(const FloatFormat *format, bool negative, u64 magnitude, int exponent,
                        Rounding rounding, bool finite)
{
    if (!magnitude)
        return with_sign(format, negative, 0);
    int top = exponent + 63 - __builtin_clzll(magnitude);
    int last = GREATER(top - (int)format->fraction_bits, least_exponent(format));
    u64 significand = last > exponent
                          ? shift_rounded(magnitude, last - exponent, rounding, negative)
                          : magnitude << (exponent - last);
    /* The significand's leading bit carries into the exponent field, and so adds its last 1. */
    u64 size = ((u64)(last - least_exponent(format)) << format->fraction_bits) + significand;
    if (size > largest_finite(format)) {
        bool outwards = rounding == ROUND_NEAREST_EVEN || rounds_outwards(rounding, negative);
        size = largest_finite(format) + (outwards && !finite);
    }
    return with_sign(format, negative, size);
}

u64 float_encode(const FloatFormat *format, f64 x, Rounding rounding, bool finite)
{
    if (isnan(x))
        return with_sign(format, false, sign_bit(format) - 1);
    if (isinf(x))
        return with_sign(format, x < 0, largest_finite(format) + !finite);
    /* A double has 52 bits of fraction, and its least denormal is 2^-1074. */
    u64 size = f64_bits(fabs(x)), steps = GREATER(size >> 52, 1) - 1;
    return float_encode_scaled(format, signbit(x), size - (steps << 52), (int)steps - 1074,
                               rounding, finite);
}
