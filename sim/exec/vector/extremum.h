/* extremum.h: the modifiers of min and max, which half and single precision share. */
#pragma once

#include "sim/exec/arith/lanewise.h"

/* min or max with .NaN and .xorsign.abs, without a branch. max(a, b) is -min(-a, -b), so `negated`
 * flips the signs on the way in and out. With .abs, `dropped` clears them, and the result gets
 * their XOR. All ones is a NaN. */
INLINE f32 modified_extremum(const Op *op, f32 a, f32 b)
{
    u32 dropped = mask_if(op_has(op, MOD_ABS)) & F32_SIGN;
    u32 negated = mask_if(op->opcode == OP_MAX) & F32_SIGN;
    f32 least = minimum(f32_from_bits((f32_bits(a) & ~dropped) ^ negated),
                        f32_from_bits((f32_bits(b) & ~dropped) ^ negated));
    u32 bits = (f32_bits(least) ^ negated) | ((f32_bits(a) ^ f32_bits(b)) & dropped);
    return f32_from_bits(bits | (mask_if(isunordered(a, b)) & mask_if(op_has(op, MOD_KEEP_NAN))));
}

#define EXTREMUM_MODIFIERS (M(KEEP_NAN) | M(XORSIGN) | M(ABS))
