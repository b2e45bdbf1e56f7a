/* rare_integer.c: the integer forms that programs seldom use, or that no vector unit helps with. */
#include "sim/exec/arith/lanewise.h"

/* Division by zero gives all ones, as the remainder too. */
static s64 signed_quotient(s64 a, s64 b)
{
    return b == 0 ? -1 : b == -1 ? (s64)(0 - (u64)a) : a / b;
}

static s64 signed_remainder(s64 a, s64 b)
{
    return b == 0 ? -1 : b == -1 ? 0 : a % b;
}

/* The low or the high 32 bits of the 48-bit product of the operands' low 24 bits. `sign` extends
 * them as in `extend`. */
static u32 product_24(const Op *op, u32 a, u32 b)
{
    s64 sign = op->types[0] == TYPE_S32 ? 0x800000 : 0;
    s64 product = (((a & 0xffffff) ^ sign) - sign) * (((b & 0xffffff) ^ sign) - sign);
    return (u32)(op_has(op, MOD_HI) ? product >> 16 : product);
}

static s32 extremum(const Op *op, s32 a, s32 b)
{
    s32 result = op->opcode == OP_MIN ? LESSER(a, b) : GREATER(a, b);
    return op_has(op, MOD_RELU) ? GREATER(result, 0) : result;
}

static u32 extremum_of_pairs(const Op *op, u32 a, u32 b)
{
    Type half = op->types[0] == TYPE_S16X2 ? TYPE_S16 : TYPE_U16;
    u32 low = (u32)extremum(op, extend(half, a), extend(half, b));
    u32 high = (u32)extremum(op, extend(half, a >> 16), extend(half, b >> 16));
    return (low & 0xffff) | high << 16;
}

/* The highest bit that differs from the sign, or the shift that would move it to the top. */
static u32 find_top_bit(const Op *op, u64 a)
{
    if (type_family(op->types[0]) == FAMILY_SIGNED && (s64)a < 0)
        a = ~a;
    if (!a)
        return UINT32_MAX;
    u32 place = 63 - (u32)__builtin_clzll(a);
    return op_has(op, MOD_SHIFTAMT) ? type_bits(op->types[0]) - 1 - place : place;
}

/* The place of the nth set bit from `base`, counting downwards if n is negative. */
static u32 find_nth_set(u32 bits, u32 base, s32 n)
{
    if (n == 0)
        return base < 32 && bits >> base & 1 ? base : UINT32_MAX;
    s32 step = n > 0 ? 1 : -1;
    for (u32 place = base; place < 32; place += (u32)step) {
        n -= bits >> place & 1 ? step : 0;
        if (n == 0)
            return place;
    }
    return UINT32_MAX;
}

static u64 low_bits(u32 count)
{
    return count < 64 ? (UINT64_C(1) << count) - 1 : UINT64_MAX;
}

static u64 extract(u64 a, u32 start, u32 length)
{
    return start < 64 ? a >> start & low_bits(length) : 0;
}

static u64 extract_signed(s64 a, u32 start, u32 length)
{
    u64 field = (u64)(a >> LESSER(start, 63)) & low_bits(length);
    bool negative = length && a >> LESSER((u64)start + length - 1, 63) & 1;
    return negative ? field | ~low_bits(length) : field;
}

static u64 insert(u64 field, u64 into, u32 start, u32 length)
{
    if (start >= 64)
        return into;
    u64 place = low_bits(length) << start;
    return (field << start & place) | (into & ~place);
}

/* Each mode of prmt is four fixed ways to choose bytes of b:a, of which c picks one. A way is four
 * hexadecimal digits of `ways`, and each digit is the number of the byte that goes there. */
static u32 permute_by_mode(const Op *op, u64 bytes, u32 c)
{
    u64 ways = op_has(op, MOD_F4E)   ? 0x6543543243213210
               : op_has(op, MOD_B4E) ? 0x0123701267015670
               : op_has(op, MOD_RC8) ? 0x3333222211110000
               : op_has(op, MOD_ECL) ? 0x3333322232113210
               : op_has(op, MOD_ECR) ? 0x3210221011100000
                                     : 0x3232101032321010;
    u32 result = 0;
    for (unsigned i = 0; i < 4; i++)
        result |= (u32)(bytes >> (ways >> (c % 4 * 16 + i * 4) & 7) * 8 & 0xff) << 8 * i;
    return result;
}

/* a and b, each clamped to the first type, side by side below the rest of c. */
static u32 pack_saturated(const Op *op, s32 a, s32 b, u32 c)
{
    unsigned width = type_bits(op->types[0]);
    s32 lowest = type_family(op->types[0]) == FAMILY_SIGNED ? -(1 << (width - 1)) : 0;
    s32 highest = lowest + (1 << width) - 1;
    u64 upper = (u64)LESSER(GREATER(a, lowest), highest) & low_bits(width);
    u64 lower = (u64)LESSER(GREATER(b, lowest), highest) & low_bits(width);
    return (u32)(((u64)c << width | upper) << width | lower);
}

BINARY(add_saturated, s32, s32, s32, clamp_s32((s64)a + b));
BINARY(sub_saturated, s32, s32, s32, clamp_s32((s64)a - b));
BINARY(add_pairs, u32, u32, u32, ((a + b) & 0xffff) | ((a >> 16) + (b >> 16)) << 16);
BINARY(extremum_relu, s32, s32, s32, extremum(op, a, b));
BINARY(extremum_pairs, u32, u32, u32, extremum_of_pairs(op, a, b));

BINARY(mul_hi_16, i16, i16, i16, ((u32)a * b) >> 16);
BINARY(mul_hi_u64, u64, u64, u64, ((u128)a * b) >> 64);
BINARY(mul_hi_s64, s64, s64, s64, ((s128)a * b) >> 64);
TERNARY(mad_hi_16, i16, i16, i16, u32, (((u32)a * b) >> 16) + c);
TERNARY(mad_hi_saturated, s32, s32, s32, s32, clamp_s32((((s64)a * b) >> 32) + c));
BINARY(mul24, u32, u32, u32, product_24(op, a, b));
TERNARY(mad24, u32, u32, u32, u32, product_24(op, a, b) + c);
TERNARY(mad24_saturated, s32, u32, u32, s32, clamp_s32((s64)(s32)product_24(op, a, b) + c));

BINARY(div_u64, u64, u64, u64, b ? a / b : UINT64_MAX);
BINARY(div_s64, s64, s64, s64, signed_quotient(a, b));
BINARY(rem_u64, u64, u64, u64, b ? a % b : UINT64_MAX);
BINARY(rem_s64, s64, s64, s64, signed_remainder(a, b));

TERNARY(sad_16, i16, i16, i16, i16, GREATER(a, b) - LESSER(a, b) + c);
TERNARY(sad_u64, u64, u64, u64, u64, GREATER(a, b) - LESSER(a, b) + c);
TERNARY(sad_s64, u64, s64, s64, u64, (u64)GREATER(a, b) - (u64)LESSER(a, b) + c);

UNARY(cnot_16, u32, i16, !a);
UNARY(cnot_32, u32, u32, !a);
UNARY(cnot_64, u64, u64, !a);
TERNARY(slct_16_by_s32, i16, u32, u32, s32, c >= 0 ? a : b);
TERNARY(slct_32_by_s32, u32, u32, u32, s32, c >= 0 ? a : b);
TERNARY(slct_64_by_s32, u64, u64, u64, s32, c >= 0 ? a : b);
TERNARY(slct_16_by_f32, i16, u32, u32, f32_mod, c >= 0 ? a : b);
TERNARY(slct_32_by_f32, u32, u32, u32, f32_mod, c >= 0 ? a : b);
TERNARY(slct_64_by_f32, u64, u64, u64, f32_mod, c >= 0 ? a : b);

UNARY(bfind_s32, u32, s32, find_top_bit(op, (u64)a));
UNARY(bfind_64, u32, u64, find_top_bit(op, a));
TERNARY(fns, u32, u32, u32, s32, find_nth_set(a, b, c));
TERNARY(bfe_u64, u64, u64, u32, u32, extract(a, b, c));
TERNARY(bfe_s64, u64, s64, u32, u32, extract_signed(a, b, c));
QUATERNARY(bfi_64, u64, u64, u64, u32, u32, insert(a, b, c, d));
TERNARY(prmt_mode, u32, u32, u32, u32, permute_by_mode(op, (u64)b << 32 | a, c));
BINARY(pack_halves, u32, s32, s32, pack_saturated(op, a, b, 0));
TERNARY(pack_fields, u32, s32, s32, u32, pack_saturated(op, a, b, c));

const Form rare_integer_forms[] = {
    FORM(ADD, T(S32), add_saturated, .needs = {M(SAT)}),
    FORM(SUB, T(S32), sub_saturated, .needs = {M(SAT)}),
    FORM(ADD, T(U16X2) | T(S16X2), add_pairs),
    FORM(MIN, T(S32), extremum_relu, .needs = {M(RELU)}),
    FORM(MAX, T(S32), extremum_relu, .needs = {M(RELU)}),
    FORM(MIN, T(U16X2) | T(S16X2), extremum_pairs, .allows = M(RELU)),
    FORM(MAX, T(U16X2) | T(S16X2), extremum_pairs, .allows = M(RELU)),

    FORM(MUL, T(U16) | T(S16), mul_hi_16, .needs = {M(HI)}),
    FORM(MUL, T(U64), mul_hi_u64, .needs = {M(HI)}),
    FORM(MUL, T(S64), mul_hi_s64, .needs = {M(HI)}),
    FORM(MAD, T(U16) | T(S16), mad_hi_16, .needs = {M(HI)}),
    FORM(MAD, T(S32), mad_hi_saturated, .needs = {M(HI), M(SAT)}),
    FORM(MUL24, T(U32) | T(S32), mul24, .needs = {M(HI)}),
    FORM(MAD24, T(U32) | T(S32), mad24, .needs = {M(LO) | M(HI)}),
    FORM(MAD24, T(S32), mad24_saturated, .needs = {M(HI), M(SAT)}),

    FORM(DIV, T(U64), div_u64),
    FORM(DIV, T(S64), div_s64),
    FORM(REM, T(U64), rem_u64),
    FORM(REM, T(S64), rem_s64),
    FORM(SAD, T(U16) | T(S16), sad_16),
    FORM(SAD, T(U64), sad_u64),
    FORM(SAD, T(S64), sad_s64),

    FORM(CNOT, T(B16), cnot_16),
    FORM(CNOT, T(B32), cnot_32),
    FORM(CNOT, T(B64), cnot_64),
    FORM(SLCT, ANY16, slct_16_by_s32, .second_types = T(S32)),
    FORM(SLCT, ANY32, slct_32_by_s32, .second_types = T(S32)),
    FORM(SLCT, ANY64, slct_64_by_s32, .second_types = T(S32)),
    FORM(SLCT, ANY16, slct_16_by_f32, .second_types = T(F32), .allows = M(FTZ)),
    FORM(SLCT, ANY32, slct_32_by_f32, .second_types = T(F32), .allows = M(FTZ)),
    FORM(SLCT, ANY64, slct_64_by_f32, .second_types = T(F32), .allows = M(FTZ)),

    FORM(BFIND, T(S32), bfind_s32, .allows = M(SHIFTAMT)),
    FORM(BFIND, T(U64) | T(S64), bfind_64, .allows = M(SHIFTAMT)),
    FORM(FNS, T(B32), fns),
    FORM(BFE, T(U64), bfe_u64),
    FORM(BFE, T(S64), bfe_s64),
    FORM(BFI, T(B64), bfi_64),
    FORM(PRMT, T(B32), prmt_mode, .needs = {M(F4E) | M(B4E) | M(RC8) | M(ECL) | M(ECR) | M(RC16)}),
    FORM(CVT_PACK, T(U16) | T(S16), pack_halves, .second_types = T(S32), .needs = {M(SAT)}),
    FORM(CVT_PACK, T(U2) | T(S2) | T(U4) | T(S4) | T(U8) | T(S8), pack_fields,
         .second_types = T(S32), .needs = {M(SAT)}),
    END_OF_FORMS,
};
