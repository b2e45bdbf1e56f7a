/* any_convert.c: cvt between any two types, with any modifiers, one lane at a time. */
#include "sim/exec/arith/float_format.h"
#include "sim/exec/arith/lanewise.h"

static Rounding rounding_of(const Op *op)
{
    return op_has_any(op, M(RZ) | M(RZI))   ? ROUND_TO_ZERO
           : op_has_any(op, M(RM) | M(RMI)) ? ROUND_DOWN
           : op_has_any(op, M(RP) | M(RPI)) ? ROUND_UP
                                            : ROUND_NEAREST_EVEN;
}

/* Extends the type's bits, by shifting them to the top and back. */
static s128 integer_value(Type type, u64 bits)
{
    unsigned unused = 64 - type_bits(type);
    if (type_family(type) == FAMILY_SIGNED)
        return (s64)(bits << unused) >> unused;
    return bits << unused >> unused;
}

static u64 clamp_to(Type type, s128 value)
{
    s128 range = (s128)1 << type_bits(type);
    s128 lowest = type_family(type) == FAMILY_SIGNED ? -range / 2 : 0;
    return (u64)LESSER(GREATER(value, lowest), lowest + range - 1);
}

static f64 float_value(const Op *op, u64 bits)
{
    Type from = op->types[1];
    bool flushes = op_has(op, MOD_FTZ) && op->types[0] != TYPE_F16;
    f64 x = from == TYPE_F32   ? flush_if(flushes, f32_from_bits((u32)bits))
            : from == TYPE_F64 ? f64_from_bits(bits)
                               : float_decode(float_format(from), bits);
    if (!op_has_any(op, INTEGER_ROUNDING))
        return x;
    return op_has(op, MOD_RZI)   ? trunc(x)
           : op_has(op, MOD_RMI) ? floor(x)
           : op_has(op, MOD_RPI) ? ceil(x)
                                 : rint(x);
}

static u64 integer_from_integer(const Op *op, u64 bits)
{
    s128 value = integer_value(op->types[1], bits);
    return op_has(op, MOD_SAT) ? clamp_to(op->types[0], value)
                               : (u64)integer_value(op->types[0], (u64)value);
}

static u64 integer_from_float(const Op *op, u64 bits)
{
    Type to = op->types[0];
    f64 whole = float_value(op, bits);
    if (!isnan(whole))
        return clamp_to(to, (s128)LESSER(GREATER(whole, -0x1p64), 0x1p64));
    /* A NaN gives just the top bit if either type has 64 bits, and otherwise zero. */
    if (op->types[1] == TYPE_F64 || type_bits(to) == 64)
        return (u64)integer_value(to, UINT64_C(1) << (type_bits(to) - 1));
    return 0;
}

static u64 float_from_integer(const Op *op, u64 bits)
{
    s128 value = integer_value(op->types[1], bits);
    if (op_has(op, MOD_SAT))
        value = value > 0;
    return float_encode_scaled(float_format(op->types[0]), value < 0,
                               (u64)(value < 0 ? -value : value), 0, rounding_of(op), false);
}

/* Converts a NaN, which keeps its sign and the top of its payload, and becomes quiet. `top` is the
 * sign, then ones for the exponent and the quiet bit. */
static u64 carry_nan(const FloatFormat *to, const FloatFormat *from, u64 bits)
{
    u64 sign = bits >> (from->exponent_bits + from->fraction_bits) & 1;
    u64 payload = bits << (64 - from->fraction_bits) >> (64 - to->fraction_bits);
    u64 top = (sign << (to->exponent_bits + 1)) | ((UINT64_C(2) << to->exponent_bits) - 1);
    return top << (to->fraction_bits - 1) | payload;
}

static u64 float_from_float(const Op *op, u64 bits)
{
    Type to = op->types[0], from = op->types[1];
    f64 x = float_value(op, bits);
    if (op_has(op, MOD_SAT))
        x = x > 0 ? LESSER(x, 1) : 0;
    if (op_has(op, MOD_RELU))
        x = x <= 0 ? 0 : x;
    if (isnan(x) && (to == TYPE_F64 || from == TYPE_F64)) {
        /* Flushing is arithmetic in single precision, so it loses the NaN's payload. */
        bool flushed = from == TYPE_F32 && op_has(op, MOD_FTZ);
        return carry_nan(float_format(to), float_format(from), flushed ? F32_NAN : bits);
    }
    u64 result = float_encode(float_format(to), x, rounding_of(op), op_has(op, MOD_SATFINITE));
    return to == TYPE_F32 ? f32_bits(flush_if(op_has(op, MOD_FTZ), f32_from_bits((u32)result)))
                          : result;
}

/* Rounds to nearest with ties away from zero, by adding half of the last kept bit and clearing the
 * bits below that. The H100 does this in integer arithmetic, which takes a NaN for an infinity. */
static u32 tf32_ties_away(const Op *op, u32 bits)
{
    u32 last_place = 1u << float_format(TYPE_TF32)->padding;
    bits = (isfinite(f32_from_bits(bits)) ? bits + last_place / 2 : bits) & -last_place;
    return op_has(op, MOD_SATFINITE) && !isfinite(f32_from_bits(bits)) ? bits - last_place : bits;
}

static u64 convert(const Op *op, u64 bits)
{
    bool from_float = type_family(op->types[1]) == FAMILY_FLOAT;
    if (type_family(op->types[0]) == FAMILY_FLOAT)
        return from_float ? float_from_float(op, bits) : float_from_integer(op, bits);
    return from_float ? integer_from_float(op, bits) : integer_from_integer(op, bits);
}

static u32 convert_two(const Op *op, u32 high, u32 low)
{
    return (u32)(float_from_float(op, high) << type_bits(op->types[0]) / 2 |
                 float_from_float(op, low));
}

UNARY(word_from_word, u32, u32, (u32)convert(op, a));
UNARY(word_from_pair, u32, u64, (u32)convert(op, a));
UNARY(pair_from_word, u64, u32, convert(op, a));
UNARY(pair_from_pair, u64, u64, convert(op, a));
UNARY(tf32_away, u32, u32, tf32_ties_away(op, a));
UNARY(copy_word, u32, u32, a);
UNARY(copy_pair, pair, pair, a);
BINARY(packed_from_two, u32, u32, u32, convert_two(op, a, b));
UNARY(packed_from_packed, u32, u32, convert_two(op, a >> type_bits(op->types[1]) / 2, a));

#define WORD_INTEGERS (T(U8) | T(S8) | T(U16) | T(S16) | T(U32) | T(S32))
#define PAIR_INTEGERS (T(U64) | T(S64))
#define WORD_FLOATS (T(F16) | T(BF16) | T(F32))
#define PACKED_BYTES (T(E4M3X2) | T(E5M2X2))
#define CLAMPS (M(RELU) | M(SATFINITE))

#define ALL_WIDTHS(to_words, to_pairs, from_words, from_pairs, ...)                                \
    CONVERSION(to_words, from_words, word_from_word, __VA_ARGS__),                                 \
        CONVERSION(to_words, from_pairs, word_from_pair, __VA_ARGS__),                             \
        CONVERSION(to_pairs, from_words, pair_from_word, __VA_ARGS__),                             \
        CONVERSION(to_pairs, from_pairs, pair_from_pair, __VA_ARGS__)

const Form any_convert_forms[] = {
    CONVERSION(T(F32), T(F32), copy_word),
    CONVERSION(T(F64), T(F64), copy_pair),
    CONVERSION(PAIR_INTEGERS, PAIR_INTEGERS, copy_pair),
    ALL_WIDTHS(WORD_INTEGERS, PAIR_INTEGERS, WORD_INTEGERS, PAIR_INTEGERS, .allows = M(SAT)),
    ALL_WIDTHS(WORD_INTEGERS, PAIR_INTEGERS, WORD_FLOATS, T(F64), .needs = {INTEGER_ROUNDING},
               .allows = M(FTZ) | M(SAT)),
    ALL_WIDTHS(WORD_FLOATS, T(F64), WORD_INTEGERS, PAIR_INTEGERS, .needs = {ROUNDING},
               .allows = M(FTZ) | M(SAT)),
    ALL_WIDTHS(WORD_FLOATS, T(F64), WORD_FLOATS, T(F64),
               .allows = ROUNDING | INTEGER_ROUNDING | M(FTZ) | M(SAT)),
    CONVERSION(T(F16) | T(BF16), T(F32), word_from_word, .needs = {M(RN) | M(RZ)},
               .allows = CLAMPS),
    CONVERSION(T(TF32), T(F32), word_from_word, .needs = {M(RN) | M(RZ)}, .allows = CLAMPS),
    CONVERSION(T(TF32), T(F32), tf32_away, .needs = {M(RNA)}, .allows = M(SATFINITE)),
    CONVERSION(T(F16X2) | T(BF16X2), T(F32), packed_from_two, .needs = {M(RN) | M(RZ)},
               .allows = CLAMPS),
    CONVERSION(PACKED_BYTES, T(F32), packed_from_two, .needs = {M(RN), M(SATFINITE)},
               .allows = M(RELU)),
    CONVERSION(PACKED_BYTES, T(F16X2), packed_from_packed, .needs = {M(RN), M(SATFINITE)},
               .allows = M(RELU)),
    CONVERSION(T(F16X2), PACKED_BYTES, packed_from_packed, .needs = {M(RN)}, .allows = M(RELU)),
    END_OF_FORMS,
};
