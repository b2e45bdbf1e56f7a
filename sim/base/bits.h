/* bits.h: walking the bits of a mask, and rounding sizes to whole units. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Visits the numbers of the set bits, lowest first. `x &= x - 1` clears the lowest set bit. */
#define FOR_EACH_BIT(bit, bits)                                                                    \
    for (uint64_t bit##_left = (bits), bit;                                                        \
         bit##_left && (bit = (unsigned)__builtin_ctzll(bit##_left), true);                        \
         bit##_left &= bit##_left - 1)

/* How many units hold `value`. A unit need not be a power of two, here or below. */
static inline uint64_t divide_up(uint64_t value, uint64_t unit)
{
    return (value + unit - 1) / unit;
}

static inline uint64_t round_up(uint64_t value, uint64_t unit)
{
    return divide_up(value, unit) * unit;
}

static inline uint64_t round_down(uint64_t value, uint64_t unit)
{
    return value / unit * unit;
}

/* `value` if the condition holds, else 0, for conditions that the host's branch predictor would get
 * wrong. Negating 1 gives a mask of all ones, and negating 0 none. */
static inline uint64_t only_if(bool condition, uint64_t value)
{
    return value & -(uint64_t)condition;
}
