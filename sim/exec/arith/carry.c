/* carry.c: extended-precision arithmetic, whose carry flag is a predicate. */
#include "sim/exec/arith/lanewise.h"

/* One link of a carry chain: x + y + the carry in. Either addition carried if its unsigned sum is
 * less than its first operand. As in the hardware, subtraction adds the complement, so its flag is
 * set when there is no borrow. */
#define CARRY_CHAIN(name, W, C, x_meaning, y_meaning)                                              \
    ROUTINE(name, OPERANDS(W) "*=" OPERANDS(W) OPERANDS(W) OPERANDS(C) "*")                        \
    {                                                                                              \
        const Operand *next = op->src;                                                             \
        DECLARE_SOURCE(W, first);                                                                  \
        DECLARE_SOURCE(W, second);                                                                 \
        DECLARE_SOURCE(C, third);                                                                  \
        LaneMask carry_in = next < op->src + op->src_count ? read_predicate(registers, *next)      \
                                                           : mask_if(op->opcode == OP_SUB);        \
        DECLARE_RESULT();                                                                          \
        Lanes carry_out;                                                                           \
        EACH_LANE (lane) {                                                                         \
            W a = SOURCE_VALUE(W, first), b = SOURCE_VALUE(W, second);                             \
            C c = SOURCE_VALUE(C, third);                                                          \
            (void)c;                                                                               \
            W x = (x_meaning), y = (y_meaning), sum = x + y + lane_is_set(carry_in, lane);         \
            SET_RESULT(W, sum);                                                                    \
            carry_out.lane[lane] = mask_if((x + y < x) | (sum < x + y));                           \
        }                                                                                          \
        WRITE_RESULT(W);                                                                           \
        if (op_has(op, MOD_CC))                                                                    \
            write_predicate(registers, op->dst[op->dst_count - 1], lanes_to_mask(&carry_out),      \
                            mask);                                                                 \
    }

CARRY_CHAIN(addc_32, u32, none, a, b)
CARRY_CHAIN(addc_64, u64, none, a, b)
CARRY_CHAIN(subc_32, u32, none, a, ~b)
CARRY_CHAIN(subc_64, u64, none, a, ~b)
CARRY_CHAIN(madc_lo_32, u32, u32, (a * b), c)
CARRY_CHAIN(madc_lo_64, u64, u64, (a * b), c)
CARRY_CHAIN(madc_hi_u32, u32, u32, ((u64)a * b) >> 32, c)
CARRY_CHAIN(madc_hi_s32, u32, u32, ((s64)(s32)a * (s32)b) >> 32, c)
CARRY_CHAIN(madc_hi_u64, u64, u64, ((u128)a * b) >> 64, c)
CARRY_CHAIN(madc_hi_s64, u64, u64, ((s128)(s64)a * (s64)b) >> 64, c)

const Form carry_forms[] = {
    FORM(ADD, INT32, addc_32, .needs = {M(CC)}),
    FORM(ADD, INT64, addc_64, .needs = {M(CC)}),
    FORM(ADDC, INT32, addc_32, .allows = M(CC)),
    FORM(ADDC, INT64, addc_64, .allows = M(CC)),
    FORM(SUB, INT32, subc_32, .needs = {M(CC)}),
    FORM(SUB, INT64, subc_64, .needs = {M(CC)}),
    FORM(SUBC, INT32, subc_32, .allows = M(CC)),
    FORM(SUBC, INT64, subc_64, .allows = M(CC)),
    FORM(MAD, INT32, madc_lo_32, .needs = {M(LO), M(CC)}),
    FORM(MAD, INT64, madc_lo_64, .needs = {M(LO), M(CC)}),
    FORM(MAD, T(U32), madc_hi_u32, .needs = {M(HI), M(CC)}),
    FORM(MAD, T(S32), madc_hi_s32, .needs = {M(HI), M(CC)}),
    FORM(MAD, T(U64), madc_hi_u64, .needs = {M(HI)}, .allows = M(CC)),
    FORM(MAD, T(S64), madc_hi_s64, .needs = {M(HI)}, .allows = M(CC)),
    FORM(MADC, INT32, madc_lo_32, .needs = {M(LO)}, .allows = M(CC)),
    FORM(MADC, INT64, madc_lo_64, .needs = {M(LO)}, .allows = M(CC)),
    FORM(MADC, T(U32), madc_hi_u32, .needs = {M(HI)}, .allows = M(CC)),
    FORM(MADC, T(S32), madc_hi_s32, .needs = {M(HI)}, .allows = M(CC)),
    FORM(MADC, T(U64), madc_hi_u64, .needs = {M(HI)}, .allows = M(CC)),
    FORM(MADC, T(S64), madc_hi_s64, .needs = {M(HI)}, .allows = M(CC)),
    END_OF_FORMS,
};
