/* registers.h: one warp's registers, as an operation sees them. */
#pragma once

#include "sim/base/bits.h"
#include "sim/isa/op.h"

#include <stdalign.h>

/* One bit for each lane of a warp. */
typedef uint32_t LaneMask;
#define ALL_LANES UINT32_MAX

#define FOR_EACH_LANE FOR_EACH_BIT

typedef struct lanes {
    alignas(64) uint32_t lane[WARP_SIZE];
} Lanes;

typedef struct registers {
    Lanes *words;
    const Lanes *constants; /* each the same in every lane */
    LaneMask *predicates;
} Registers;

static inline unsigned lane_count(LaneMask mask)
{
    return (unsigned)__builtin_popcount(mask);
}

static inline unsigned first_lane(LaneMask mask)
{
    return (unsigned)__builtin_ctz(mask);
}

static inline const uint32_t *read_word(const Registers *registers, Operand operand)
{
    const Lanes *file = operand_is_constant(operand) ? registers->constants : registers->words;
    return file[constant_index(operand)].lane;
}

/* One lane of the 64-bit value whose words are pair[0] and pair[1]. */
static inline uint64_t read_pair(const Registers *registers, const Operand *pair, unsigned lane)
{
    return read_word(registers, pair[0])[lane] | (uint64_t)read_word(registers, pair[1])[lane]
                                                     << 32;
}

static inline LaneMask read_predicate(const Registers *registers, Operand operand)
{
    LaneMask value = registers->predicates[predicate_index(operand)];
    return operand & OPERAND_NEGATED ? ~value : value;
}

static inline void write_predicate(const Registers *registers, Operand operand, LaneMask value,
                                   LaneMask mask)
{
    LaneMask *predicate = &registers->predicates[predicate_index(operand)];
    *predicate = (*predicate & ~mask) | (value & mask);
}
