/* compare.c: setp, set and testp.
 *
 * A comparison first finds how the operands are ordered in each lane. Which of the fourteen
 * relations was asked for is then a matter of a few masks.
 */
#include "sim/exec/arith/lanewise.h"

#define TRUE_IF_LESS (M(LT) | M(LE) | M(NE) | M(LO) | M(LS) | M(LTU) | M(LEU) | M(NEU) | M(NUM))
#define TRUE_IF_EQUAL (M(EQ) | M(LE) | M(GE) | M(LS) | M(HS) | M(EQU) | M(LEU) | M(GEU) | M(NUM))
#define TRUE_IF_GREATER (M(GT) | M(GE) | M(NE) | M(HI) | M(HS) | M(GTU) | M(GEU) | M(NEU) | M(NUM))
#define TRUE_IF_UNORDERED (M(EQU) | M(NEU) | M(LTU) | M(LEU) | M(GTU) | M(GEU) | M(UNORDERED))

#define EQUALITY (M(EQ) | M(NE))
#define SIGNED_ORDER (EQUALITY | M(LT) | M(LE) | M(GT) | M(GE))
#define UNSIGNED_ORDER (SIGNED_ORDER | M(LO) | M(LS) | M(HI) | M(HS))
#define FLOAT_ORDER (SIGNED_ORDER | TRUE_IF_UNORDERED | M(NUM))

/* The lanes in which the relation holds, given those in which a <= b and those in which a >= b. */
INLINE LaneMask relation_holds(const Op *op, LaneMask at_most, LaneMask at_least)
{
    return (at_most & ~at_least & mask_if(op_has_any(op, TRUE_IF_LESS))) |
           (at_most & at_least & mask_if(op_has_any(op, TRUE_IF_EQUAL))) |
           (~at_most & at_least & mask_if(op_has_any(op, TRUE_IF_GREATER))) |
           (~at_most & ~at_least & mask_if(op_has_any(op, TRUE_IF_UNORDERED)));
}

INLINE LaneMask combine(const Op *op, const Registers *registers, LaneMask truth)
{
    if (!op_has_any(op, BOOLEAN))
        return truth;
    LaneMask other = read_predicate(registers, op->src[op->src_count - 1]);
    return op_has(op, MOD_AND) ? truth & other : op_has(op, MOD_OR) ? truth | other : truth ^ other;
}

INLINE void write_predicates(const Op *op, const Registers *registers, LaneMask p, LaneMask q,
                             LaneMask mask)
{
    p = combine(op, registers, p);
    q = combine(op, registers, q);
    write_predicate(registers, op->dst[0], p, mask);
    write_predicate(registers, op->dst[1], q, mask);
}

/* What set writes for "true": 1.0 in each element of a float type, and otherwise all ones. */
static u32 true_word(Type type)
{
    switch (type) {
    case TYPE_F32:
        return f32_bits(1);
    case TYPE_F16:
        return 0x3c00;
    case TYPE_F16X2:
        return 0x3c003c00;
    case TYPE_BF16:
        return 0x3f80;
    case TYPE_BF16X2:
        return 0x3f803f80;
    default:
        return (u32)extend(type, UINT32_MAX);
    }
}

/* Writes set's result, whose halves are true in the lanes of `low` and of `high`. */
static void write_truths(const Op *op, const Registers *registers, LaneMask low, LaneMask high,
                         LaneMask mask)
{
    low = combine(op, registers, low);
    high = combine(op, registers, high);
    u32 word = true_word(op->types[0]);
    Lanes result;
    EACH_LANE (lane)
        result.lane[lane] = (mask_if(lane_is_set(low, lane)) & word & 0xffff) |
                            (mask_if(lane_is_set(high, lane)) & word & 0xffff0000);
    write_word(registers, op->dst[0], &result, mask);
}

/* Defines test_NAME, which compares operands of `kind` by the `key` that each has as `a`. */
#define TEST(name, kind, Key, key)                                                                 \
    INLINE Key key_##name(const Op *op, kind a)                                                    \
    {                                                                                              \
        (void)op;                                                                                  \
        return (key);                                                                              \
    }                                                                                              \
    static LaneMask test_##name(const Op *op, const Registers *registers)                          \
    {                                                                                              \
        const Operand *next = op->src;                                                             \
        DECLARE_SOURCE(kind, first);                                                               \
        DECLARE_SOURCE(kind, second);                                                              \
        Lanes at_most, at_least;                                                                   \
        EACH_LANE (lane) {                                                                         \
            Key a = key_##name(op, SOURCE_VALUE(kind, first));                                     \
            Key b = key_##name(op, SOURCE_VALUE(kind, second));                                    \
            at_most.lane[lane] = mask_if(a <= b);                                                  \
            at_least.lane[lane] = mask_if(a >= b);                                                 \
        }                                                                                          \
        return relation_holds(op, lanes_to_mask(&at_most), lanes_to_mask(&at_least));              \
    }

/* Defines setp_NAME and set_NAME. */
#define COMPARISON(name, kind, Key, key)                                                           \
    TEST(name, kind, Key, key)                                                                     \
    ROUTINE(setp_##name, "pp=" OPERANDS(kind) OPERANDS(kind) "*")                                  \
    {                                                                                              \
        LaneMask truth = test_##name(op, registers);                                               \
        write_predicates(op, registers, truth, ~truth, mask);                                      \
    }                                                                                              \
    ROUTINE(set_##name, "r=" OPERANDS(kind) OPERANDS(kind) "*")                                    \
    {                                                                                              \
        LaneMask truth = test_##name(op, registers);                                               \
        write_truths(op, registers, truth, truth, mask);                                           \
    }

/* Likewise for two values in a word, of which `low` compares the first. */
#define PAIR_COMPARISON(name, low, high_key)                                                       \
    TEST(name, u32, f32, high_key)                                                                 \
    ROUTINE(setp_##name, "pp=rr*")                                                                 \
    {                                                                                              \
        write_predicates(op, registers, test_##low(op, registers), test_##name(op, registers),     \
                         mask);                                                                    \
    }                                                                                              \
    ROUTINE(set_##name, "r=rr*")                                                                   \
    {                                                                                              \
        write_truths(op, registers, test_##low(op, registers), test_##name(op, registers), mask);  \
    }

/* With .ftz, a half whose exponent field (0x7c00) is zero compares as zero. */
INLINE f32 half_key(const Op *op, u32 half)
{
    return f16_to_f32(half & ~(mask_if(!(half & 0x7c00)) & mask_if(op_has(op, MOD_FTZ))));
}

COMPARISON(u16, u32, s32, (s32)(a & 0xffff))
COMPARISON(s16, u32, s32, (s32)(a << 16))
COMPARISON(u32, u32, u32, a)
COMPARISON(s32, s32, s32, a)
COMPARISON(u64, u64, u64, a)
COMPARISON(s64, s64, s64, a)
COMPARISON(f32, f32, f32, a)
COMPARISON(f32_ftz, f32, f32, flush(a))
COMPARISON(f64, f64, f64, a)
COMPARISON(f16, u32, f32, half_key(op, a))
COMPARISON(bf16, u32, f32, bf16_to_f32(a))
PAIR_COMPARISON(f16x2, f16, half_key(op, a >> 16))
PAIR_COMPARISON(bf16x2, bf16, bf16_to_f32(a >> 16))

/* Whether a number of this magnitude is in the class that testp names. Zero counts as normal, and
 * only a NaN fails `size >= 0`. */
INLINE bool is_of_class(const Op *op, f64 size, f64 least_normal)
{
    bool subnormal = (size > 0) & (size < least_normal), finite = size < INFINITY;
    bool asks_subnormal = op_has_any(op, M(SUBNORMAL) | M(FINITE) | M(NUMBER));
    bool asks_normal = op_has_any(op, M(NORMAL) | M(FINITE) | M(NUMBER));
    bool asks_infinite = op_has_any(op, M(INFINITE) | M(NUMBER));
    bool asks_nan = op_has(op, MOD_NOTANUMBER);
    return (subnormal & asks_subnormal) | (finite & !subnormal & asks_normal) |
           ((size == INFINITY) & asks_infinite) | (!(size >= 0) & asks_nan);
}
UNARY(testp_f32, pred, f32, is_of_class(op, fabsf(a), 0x1p-126));
UNARY(testp_f64, pred, f64, is_of_class(op, fabs(a), 0x1p-1022));

#define SET_RESULTS (T(U16) | T(S16) | T(U32) | T(S32) | T(F32) | HALVES | BFLOATS)
#define COMPARE_FORMS(types, name, relations, more)                                                \
    FORM(SETP, types, setp_##name, .needs = {relations}, .allows = BOOLEAN | (more)),              \
        FORM(SET, SET_RESULTS, set_##name, .second_types = (types), .needs = {relations},          \
             .allows = BOOLEAN | (more))
#define CLASSES (M(FINITE) | M(INFINITE) | M(NUMBER) | M(NOTANUMBER) | M(NORMAL) | M(SUBNORMAL))

const Form IN_THIS_PATH(compare_forms)[] = {
    COMPARE_FORMS(T(B16) | T(U16), u16, UNSIGNED_ORDER, 0),
    COMPARE_FORMS(T(B32) | T(U32), u32, UNSIGNED_ORDER, 0),
    COMPARE_FORMS(T(B64) | T(U64), u64, UNSIGNED_ORDER, 0),
    COMPARE_FORMS(T(S16), s16, SIGNED_ORDER, 0),
    COMPARE_FORMS(T(S32), s32, SIGNED_ORDER, 0),
    COMPARE_FORMS(T(S64), s64, SIGNED_ORDER, 0),
    COMPARE_FORMS(T(F32), f32, FLOAT_ORDER, 0),
    COMPARE_FORMS(T(F32), f32_ftz, FLOAT_ORDER, M(FTZ)),
    COMPARE_FORMS(T(F64), f64, FLOAT_ORDER, 0),
    COMPARE_FORMS(T(F16), f16, FLOAT_ORDER, M(FTZ)),
    COMPARE_FORMS(T(F16X2), f16x2, FLOAT_ORDER, M(FTZ)),
    COMPARE_FORMS(T(BF16), bf16, FLOAT_ORDER, 0),
    COMPARE_FORMS(T(BF16X2), bf16x2, FLOAT_ORDER, 0),
    FORM(TESTP, T(F32), testp_f32, .needs = {CLASSES}),
    FORM(TESTP, T(F64), testp_f64, .needs = {CLASSES}),
    END_OF_FORMS,
};
