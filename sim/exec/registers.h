/* registers.h: one warp's registers, as an operation sees them. */
#pragma once

#include "sim/base/bits.h"
#include "sim/isa/op.h"

#include <assert.h>
#include <stdalign.h>
#include <string.h>

/* One bit for each lane of a warp. */
typedef uint32_t LaneMask;
#define ALL_LANES UINT32_MAX

#define FOR_EACH_LANE FOR_EACH_BIT

/* One register of a whole warp: a 32-bit word for each lane, aligned for the widest vector load. */
typedef struct lanes {
    alignas(64) uint32_t lane[WARP_SIZE];
} Lanes;

static_assert(8 * sizeof(LaneMask) == WARP_SIZE, "ALL_LANES has exactly one bit for each lane");
static_assert(sizeof(Lanes) == WARP_SIZE * sizeof(uint32_t),
              "Lanes is cast to and from an array of words, so it has no padding");
static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
              "registers are copied to and from the GPU's little-endian memory as they are");

typedef struct registers {
    Lanes *words;           /* the general registers, by Operand */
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

/* Every lane's word of a register or a constant. */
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

/* Reads the 1, 2 or 4 bytes that go into one register, and extends them to a word. */
static inline uint32_t piece_read(const uint8_t *bytes, unsigned size, bool sign_extends)
{
    if (size == 1)
        return sign_extends ? (uint32_t)(int8_t)*bytes : *bytes;
    if (size == 2) {
        uint16_t half;
        memcpy(&half, bytes, sizeof half);
        return sign_extends ? (uint32_t)(int16_t)half : half;
    }
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

static inline void piece_write(uint8_t *bytes, unsigned size, uint32_t value)
{
    if (size == 1)
        *bytes = (uint8_t)value;
    else if (size == 2)
        memcpy(bytes, &(uint16_t){(uint16_t)value}, size);
    else
        memcpy(bytes, &value, sizeof value);
}

static inline void lanes_copy(Lanes *to, const Lanes *from, LaneMask lanes)
{
    if (lanes == ALL_LANES)
        *to = *from;
    else
        FOR_EACH_LANE (lane, lanes)
            to->lane[lane] = from->lane[lane];
}

static inline void lanes_fill(Lanes *to, uint32_t value, LaneMask lanes)
{
    if (lanes == ALL_LANES)
        for (unsigned lane = 0; lane < WARP_SIZE; lane++)
            to->lane[lane] = value;
    else
        FOR_EACH_LANE (lane, lanes)
            to->lane[lane] = value;
}
