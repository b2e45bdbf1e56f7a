/* logic.c: moves, selections, Boolean logic, shifts and the common bit operations. */
#include "sim/exec/arith/lanewise.h"

/* Bit i of `table` is the result where the bits of a, b and c, in that order, spell i. */
INLINE u32 look_up(u32 a, u32 b, u32 c, u32 table)
{
    u32 result = 0;
    for (unsigned i = 0; i < 8; i++)
        result |= (i & 4 ? a : ~a) & (i & 2 ? b : ~b) & (i & 1 ? c : ~c) & -(table >> i & 1);
    return result;
}

/* PTX's shifts take any count; C's do not. */
INLINE u32 shift_left(u32 a, u32 count)
{
    return a << (count & 31) & mask_if(count < 32);
}

INLINE u32 shift_right(u32 a, u32 count)
{
    return a >> (count & 31) & mask_if(count < 32);
}

/* With .wrap, the count modulo 32; with .clamp, the count up to 32. */
INLINE u32 funnel_count(const Op *op, u32 count)
{
    return LESSER(count & (31 | mask_if(op_has(op, MOD_CLAMP))), 32);
}

INLINE u32 funnel_left(u32 low, u32 high, u32 count)
{
    return shift_left(high, count) | shift_right(low, 32 - count);
}

INLINE u32 funnel_right(u32 low, u32 high, u32 count)
{
    return shift_right(low, count) | shift_left(high, 32 - count);
}

/* Each of the four low nibbles of `selectors` picks a byte of b:a, or with its top bit that byte's
 * sign. */
INLINE u32 permute(u32 a, u32 b, u32 selectors)
{
    u32 result = 0;
    for (unsigned i = 0; i < 4; i++) {
        u32 selector = selectors >> 4 * i;
        u32 byte = (selector & 4 ? b : a) >> (selector & 3) * 8;
        result |= ((selector & 8 ? -(byte >> 7 & 1) : byte) & 0xff) << 8 * i;
    }
    return result;
}

/* Adds neighbouring bits, then pairs, nibbles, bytes and halves. Unlike the popcnt instruction,
 * this becomes vector code. */
INLINE u32 count_ones(u32 a)
{
    a -= a >> 1 & 0x55555555;
    a = (a & 0x33333333) + (a >> 2 & 0x33333333);
    a = (a + (a >> 4)) & 0x0f0f0f0f;
    a += a >> 8;
    return (a + (a >> 16)) & 0x3f;
}

/* The number of bits up to the highest one that is set. That bit is copied into all below it, and
 * then they are counted. */
INLINE u32 bit_length(u32 a)
{
    for (unsigned step = 1; step < 32; step *= 2)
        a |= a >> step;
    return count_ones(a);
}

/* Swaps neighbouring bits, then pairs, then nibbles, and last reverses the bytes. */
INLINE u32 reverse_bits(u32 a)
{
    a = (a & 0x55555555) << 1 | (a >> 1 & 0x55555555);
    a = (a & 0x33333333) << 2 | (a >> 2 & 0x33333333);
    a = (a & 0x0f0f0f0f) << 4 | (a >> 4 & 0x0f0f0f0f);
    return __builtin_bswap32(a);
}

INLINE u32 low_bits(u32 count)
{
    return ~shift_left(UINT32_MAX, count);
}

INLINE u32 extract_signed(s32 a, u32 start, u32 length)
{
    u32 sign = mask_if(length && a >> LESSER(start + length - 1, 31) & 1);
    return ((u32)(a >> LESSER(start, 31)) & low_bits(length)) | (sign & ~low_bits(length));
}

INLINE u32 insert(u32 field, u32 into, u32 start, u32 length)
{
    u32 place = shift_left(low_bits(length), start);
    return (shift_left(field, start) & place) | (into & ~place);
}

UNARY(mov_16, i16, u32, a);
UNARY(mov_32, u32, u32, a);
TERNARY(selp_16, i16, u32, u32, pred, c ? a : b);
TERNARY(selp_32, u32, u32, u32, pred, c ? a : b);
TERNARY(selp_64, pair, pair, pair, pred, ((pair){c ? a.low : b.low, c ? a.high : b.high}));

BINARY(and_16, i16, u32, u32, (a & b));
BINARY(and_32, u32, u32, u32, (a & b));
BINARY(and_64, pair, pair, pair, ((pair){a.low & b.low, a.high &b.high}));
BINARY(or_16, i16, u32, u32, a | b);
BINARY(or_32, u32, u32, u32, a | b);
BINARY(or_64, pair, pair, pair, ((pair){a.low | b.low, a.high | b.high}));
BINARY(xor_16, i16, u32, u32, a ^ b);
BINARY(xor_32, u32, u32, u32, a ^ b);
BINARY(xor_64, pair, pair, pair, ((pair){a.low ^ b.low, a.high ^ b.high}));
UNARY(not_16, i16, u32, ~a);
UNARY(not_32, u32, u32, ~a);
UNARY(not_64, pair, pair, ((pair){~a.low, ~a.high}));
QUATERNARY(lop3, u32, u32, u32, u32, u32, look_up(a, b, c, d));

/* lop3 with a second result: whether the first is not zero, combined with one more predicate. */
ROUTINE(lop3_and_test, "rp=rrrrp")
{
    LaneMask other = read_predicate(registers, op->src[4]);
    lop3(op, registers, mask);
    Lanes truths;
    EACH_LANE (lane)
        truths.lane[lane] = mask_if(registers->words[op->dst[0]].lane[lane]);
    LaneMask truth = lanes_to_mask(&truths);
    write_predicate(registers, op->dst[1], op_has(op, MOD_OR) ? truth | other : truth & other,
                    mask);
}

#define PREDICATE_LOGIC(name, operands, meaning)                                                   \
    ROUTINE(name, operands)                                                                        \
    {                                                                                              \
        LaneMask a = read_predicate(registers, op->src[0]);                                        \
        LaneMask b = read_predicate(registers, op->src[op->src_count - 1]);                        \
        (void)b;                                                                                   \
        write_predicate(registers, op->dst[0], (meaning), mask);                                   \
    }
PREDICATE_LOGIC(mov_pred, "p=p", a)
PREDICATE_LOGIC(not_pred, "p=p", ~a)
PREDICATE_LOGIC(and_pred, "p=pp", (a & b))
PREDICATE_LOGIC(or_pred, "p=pp", a | b)
PREDICATE_LOGIC(xor_pred, "p=pp", a ^ b)

BINARY(shl_16, i16, u32, u32, shift_left(a, b));
BINARY(shl_32, u32, u32, u32, shift_left(a, b));
BINARY(shr_16, i16, i16, u32, a >> LESSER(b, 31));
BINARY(shr_u32, u32, u32, u32, shift_right(a, b));
BINARY(shr_s32, s32, s32, u32, a >> LESSER(b, 31));
TERNARY(shf_left, u32, u32, u32, u32, funnel_left(a, b, funnel_count(op, c)));
TERNARY(shf_right, u32, u32, u32, u32, funnel_right(a, b, funnel_count(op, c)));

/* A negative count is a very large one to shift_left and shift_right, and so gives zero. */
INLINE pair shift_pair_left(pair a, u32 count)
{
    return (pair){shift_left(a.low, count),
                  funnel_left(a.low, a.high, count) | shift_left(a.low, count - 32)};
}

INLINE pair shift_pair_right(pair a, u32 count)
{
    return (pair){funnel_right(a.low, a.high, count) | shift_right(a.high, count - 32),
                  shift_right(a.high, count)};
}

/* A negative value is complemented before and after, so that ones are shifted in. */
INLINE pair shift_signed_pair_right(pair a, u32 count)
{
    u32 sign = (u32)((s32)a.high >> 31);
    pair shifted = shift_pair_right((pair){a.low ^ sign, a.high ^ sign}, count);
    return (pair){shifted.low ^ sign, shifted.high ^ sign};
}

BINARY(shl_64, pair, pair, u32, shift_pair_left(a, LESSER(b, 64)));
BINARY(shr_u64, pair, pair, u32, shift_pair_right(a, LESSER(b, 64)));
BINARY(shr_s64, pair, pair, u32, shift_signed_pair_right(a, LESSER(b, 64)));

TERNARY(prmt, u32, u32, u32, u32, permute(a, b, c));

UNARY(popc_32, u32, u32, count_ones(a));
UNARY(popc_64, u32, pair, count_ones(a.low) + count_ones(a.high));
UNARY(clz_32, u32, u32, 32 - bit_length(a));
UNARY(clz_64, u32, pair, 32 - bit_length(a.high | (a.low & mask_if(!a.high))) + 32 * !a.high);
UNARY(brev_32, u32, u32, reverse_bits(a));
UNARY(brev_64, pair, pair, ((pair){reverse_bits(a.high), reverse_bits(a.low)}));
UNARY(bfind_u32, u32, u32, bit_length(a) - 1);
UNARY(bfind_shift_u32, u32, u32, (32 - bit_length(a)) | mask_if(!a));
TERNARY(bfe_u32, u32, u32, u32, u32, shift_right(a, b & 0xff) & low_bits(c & 0xff));
TERNARY(bfe_s32, u32, s32, u32, u32, extract_signed(a, b & 0xff, c & 0xff));
QUATERNARY(bfi_32, u32, u32, u32, u32, u32, insert(a, b, c & 0xff, d & 0xff));
BINARY(bmsk, u32, u32, u32, shift_left(low_bits(funnel_count(op, b)), funnel_count(op, a)));
BINARY(szext_u32, u32, u32, u32, (a & low_bits(funnel_count(op, b))));
BINARY(szext_s32, u32, s32, u32, extract_signed(a, 0, funnel_count(op, b)));

#define LIMIT (M(CLAMP) | M(WRAP))

const Form IN_THIS_PATH(logic_forms)[] = {
    FORM(MOV, T(PRED) | T(NONE), mov_pred),
    FORM(MOV, ANY16, mov_16),
    FORM(MOV, ANY32 | ANY64 | T(NONE), mov_32),
    FORM(SELP, ANY16, selp_16),
    FORM(SELP, ANY32, selp_32),
    FORM(SELP, ANY64, selp_64),

    FORM(AND, T(PRED), and_pred),
    FORM(AND, INT16, and_16),
    FORM(AND, INT32, and_32),
    FORM(AND, INT64, and_64),
    FORM(OR, T(PRED), or_pred),
    FORM(OR, INT16, or_16),
    FORM(OR, INT32, or_32),
    FORM(OR, INT64, or_64),
    FORM(XOR, T(PRED), xor_pred),
    FORM(XOR, INT16, xor_16),
    FORM(XOR, INT32, xor_32),
    FORM(XOR, INT64, xor_64),
    FORM(NOT, T(PRED), not_pred),
    FORM(NOT, INT16, not_16),
    FORM(NOT, INT32, not_32),
    FORM(NOT, INT64, not_64),
    FORM(LOP3, T(B32), lop3),
    FORM(LOP3, T(B32), lop3_and_test, .needs = {M(AND) | M(OR)}),

    FORM(SHL, INT16, shl_16),
    FORM(SHL, INT32, shl_32),
    FORM(SHL, INT64, shl_64),
    FORM(SHR, INT16, shr_16),
    FORM(SHR, T(B32) | T(U32), shr_u32),
    FORM(SHR, T(S32), shr_s32),
    FORM(SHR, T(B64) | T(U64), shr_u64),
    FORM(SHR, T(S64), shr_s64),
    FORM(SHF, T(B32), shf_left, .needs = {M(L), LIMIT}),
    FORM(SHF, T(B32), shf_right, .needs = {M(R), LIMIT}),

    FORM(PRMT, T(B32), prmt),
    FORM(POPC, T(B32), popc_32),
    FORM(POPC, T(B64), popc_64),
    FORM(CLZ, T(B32), clz_32),
    FORM(CLZ, T(B64), clz_64),
    FORM(BREV, T(B32), brev_32),
    FORM(BREV, T(B64), brev_64),
    FORM(BFIND, T(U32), bfind_u32),
    FORM(BFIND, T(U32), bfind_shift_u32, .needs = {M(SHIFTAMT)}),
    FORM(BFE, T(U32), bfe_u32),
    FORM(BFE, T(S32), bfe_s32),
    FORM(BFI, T(B32), bfi_32),
    FORM(BMSK, T(B32), bmsk, .needs = {LIMIT}),
    FORM(SZEXT, T(U32), szext_u32, .needs = {LIMIT}),
    FORM(SZEXT, T(S32), szext_s32, .needs = {LIMIT}),
    END_OF_FORMS,
};
