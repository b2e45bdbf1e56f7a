/* video.c: the video instructions, on one word, two halves or four bytes.
 *
 * Since Volta, ptxas emulates them. On one word its code departs from the PTX manual in several
 * corners, and this follows that code. */
#include "sim/exec/arith/lanewise.h"

static bool is_signed(Type type)
{
    return type == TYPE_S32;
}

/* The low `bits` of the word, extended as the type's sign requires; see `extend`. */
static s64 element(Type type, u32 word, unsigned bits)
{
    s64 top = INT64_C(1) << (bits - 1), sign = is_signed(type) ? top : 0;
    return ((word & (2 * top - 1)) ^ sign) - sign;
}

static s64 limited(const Op *op, s64 value, unsigned bits)
{
    s64 least = is_signed(op->types[0]) ? -(INT64_C(1) << (bits - 1)) : 0;
    s64 most = least + (INT64_C(1) << bits) - 1;
    return op_has(op, MOD_SAT) ? GREATER(LESSER(value, most), least) : value;
}

static bool holds(const Op *op, s64 a, s64 b)
{
    return op_has_any(op, a == b  ? M(EQ) | M(LE) | M(GE)
                          : a < b ? M(NE) | M(LT) | M(LE)
                                  : M(NE) | M(GT) | M(GE));
}

static s64 operate(const Op *op, s64 a, s64 b)
{
    unsigned distance = (unsigned)(op_has(op, MOD_WRAP) ? b & 31 : LESSER((u32)b, 32));
    switch (op->opcode) {
    case OP_VADD:
        return a + b;
    case OP_VSUB:
        return a - b;
    case OP_VAVRG: /* a half rounds away from zero */
        return (a + b + (a + b >= 0)) >> 1;
    case OP_VABSDIFF:
        return a < b ? b - a : a - b;
    case OP_VMIN:
        return LESSER(a, b);
    case OP_VMAX:
        return GREATER(a, b);
    case OP_VSHL: /* the result has 34 bits, which the shifts by 30 extend */
        return (s64)((u64)a << distance << 30) >> 30;
    case OP_VSHR:
        return a >> distance;
    default:
        return holds(op, a, b);
    }
}

/* Widens each of the four VIDEO_BYTES flags to a whole byte of a mask. */
static u32 bits_of_bytes(u32 flags)
{
    u32 bits = 0;
    for (unsigned byte = 0; byte < 4; byte++)
        bits |= (flags >> byte & 1) * 0xffu << 8 * byte;
    return bits;
}

/* Saturates as ptxas's code does: a negative result that is merged into part of a word becomes the
 * largest value, and an unsigned whole word wraps instead of saturating upwards. */
static s64 limited_word(const Op *op, s64 value, unsigned bits)
{
    if (op_has(op, MOD_SAT) && bits < 32 && value < 0)
        value = INT32_MAX;
    bool wraps =
        op_has(op, MOD_SAT) && bits == 32 && !is_signed(op->types[0]) && op->opcode != OP_VSHL;
    return wraps ? (u32)GREATER(value, 0) : limited(op, value, bits);
}

static u32 on_word(const Op *op, u32 a, u32 b, u32 c, u32 flags)
{
    u32 written = bits_of_bytes(flags);
    s64 result = operate(op, element(op->types[1], a, 32), element(op->types[2], b, 32));
    result = limited_word(op, result, (unsigned)__builtin_popcount(written));
    if (op_has_any(op, M(MIN) | M(MAX))) {
        result = op->opcode == OP_VADD || op->opcode == OP_VSUB ? (s32)result : result;
        bool is_less = is_signed(op->types[0]) ? result < (s32)c : (u64)result < c;
        return is_less == op_has(op, MOD_MIN) ? (u32)result : c;
    }
    if (op_has(op, MOD_ADD))
        return (u32)result + c;
    /* For the upper half alone, ptxas's code merges the result without shifting it. */
    unsigned shift = written == 0xffff0000 ? 0 : (unsigned)__builtin_ctz(written);
    return ((u32)result << shift & written) | (c & ~written);
}

static u32 on_elements(const Op *op, u32 a, u32 b, u32 c, u32 flags)
{
    unsigned bits = 32 / op->vector;
    for (unsigned shift = 0; shift < 32; shift += bits) {
        s64 x = element(op->types[1], a >> shift, bits),
            y = element(op->types[2], b >> shift, bits);
        u32 result = (u32)limited(op, operate(op, x, y), bits), place = ((1u << bits) - 1) << shift;
        if (flags >> shift / 8 & 1)
            c = op_has(op, MOD_ADD) ? c + result : (c & ~place) | (result << shift & place);
    }
    return c;
}

static u32 multiply_add(const Op *op, u32 a, u32 b, u32 c, u32 flags)
{
    bool has_sign = is_signed(op->types[1]) || is_signed(op->types[2]) ||
                    flags & (VIDEO_NEGATES_PRODUCT | VIDEO_NEGATES_C);
    s64 product = (s64)(s32)a * (s32)b, addend = (s32)c;
    s64 sum = (flags & VIDEO_NEGATES_PRODUCT ? -product : product) +
              (flags & VIDEO_NEGATES_C ? -addend : addend) + !!(flags & VIDEO_PLUS_ONE);
    sum = has_sign ? sum >> flags / VIDEO_SHIFT : (s64)((u64)sum >> flags / VIDEO_SHIFT);
    if (!op_has(op, MOD_SAT))
        return (u32)sum;
    return (u32)(has_sign ? GREATER(LESSER(sum, INT32_MAX), INT32_MIN)
                          : GREATER(LESSER(sum, UINT32_MAX), 0));
}

QUATERNARY(video, u32, u32, u32, u32, u32,
           (op->vector > 1 ? on_elements : on_word)(op, a, b, c, d));
QUATERNARY(video_mad, u32, u32, u32, u32, u32, multiply_add(op, a, b, c, d));

#define VIDEO_FORM(id, name, ...)                                                                  \
    FORM(id, T(U32) | T(S32), name, .second_types = T(U32) | T(S32),                               \
         .allows = M(SAT) | M(ADD) | M(MIN) | M(MAX), __VA_ARGS__)

const Form video_forms[] = {
    VIDEO_FORM(VADD, video, ),
    VIDEO_FORM(VSUB, video, ),
    VIDEO_FORM(VAVRG, video, ),
    VIDEO_FORM(VABSDIFF, video, ),
    VIDEO_FORM(VMIN, video, ),
    VIDEO_FORM(VMAX, video, ),
    VIDEO_FORM(VSET, video, .needs = {M(EQ) | M(NE) | M(LT) | M(LE) | M(GT) | M(GE)}),
    VIDEO_FORM(VSHL, video, .needs = {M(CLAMP) | M(WRAP)}),
    VIDEO_FORM(VSHR, video, .needs = {M(CLAMP) | M(WRAP)}),
    FORM(VMAD, T(U32) | T(S32), video_mad, .second_types = T(U32) | T(S32), .allows = M(SAT)),
    END_OF_FORMS,
};
