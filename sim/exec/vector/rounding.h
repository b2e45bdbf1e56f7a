/* rounding.h: rounding that the host does not do by itself. */
#pragma once

#include "sim/exec/arith/form.h"
#include "sim/exec/arith/number.h"

#ifdef __SSE2__
#include <xmmintrin.h>
#define SET_ROUNDING _MM_SET_ROUNDING_MODE /* several times faster than fesetround */
enum {
    HOST_NEAREST = _MM_ROUND_NEAREST,
    HOST_ZERO = _MM_ROUND_TOWARD_ZERO,
    HOST_DOWN = _MM_ROUND_DOWN,
    HOST_UP = _MM_ROUND_UP
};
#else
#include <fenv.h>
#define SET_ROUNDING fesetround
enum {
    HOST_NEAREST = FE_TONEAREST,
    HOST_ZERO = FE_TOWARDZERO,
    HOST_DOWN = FE_DOWNWARD,
    HOST_UP = FE_UPWARD
};
#endif

/* Runs `routine` with the host rounding as the operation's .rz, .rm or .rp says. The pointer is
 * volatile so that the compiler cannot move the routine's arithmetic out from between the two. */
static inline void run_directed(ComputeFn *volatile routine, const Op *op,
                                const Registers *registers, LaneMask mask)
{
    SET_ROUNDING(op_has(op, MOD_RZ) ? HOST_ZERO : op_has(op, MOD_RM) ? HOST_DOWN : HOST_UP);
    routine(op, registers, mask);
    SET_ROUNDING(HOST_NEAREST);
}

/* Rounding to odd: if `rounded` is short of the exact result by a nonzero `error`, this gives the
 * neighbour of the exact result whose last bit is 1. A second rounding, to fewer bits, is then as
 * good as a single one. If the two signs differ, `too_large` is -1, which steps towards zero. */
INLINE f32 round_to_odd(f32 rounded, f32 error)
{
    u32 bits = f32_bits(rounded), inexact = mask_if(fabsf(error) > 0);
    u32 too_large = (u32)((s32)(bits ^ f32_bits(error)) >> 31) & inexact;
    return f32_from_bits((bits + too_large) | (inexact & 1));
}

/* A float that has the sign of a double, and is zero only if that is. The factor keeps a tiny error
 * from underflowing. */
INLINE f32 sign_of(f64 error)
{
    return (f32)(error * 0x1p500);
}

/* .ftz flushes a result that would be too small even if the exponent had no limit. So it also
 * flushes some that round up to the least normal number, which only `twice` the result shows. */
INLINE f32 flush_tiny(f32 result, f32 twice)
{
    u32 tiny = mask_if(fabsf(twice) < 0x1p-125f) & mask_if(fabsf(result) == 0x1p-126f);
    return f32_from_bits(f32_bits(result) & ~(tiny & ~F32_SIGN));
}
