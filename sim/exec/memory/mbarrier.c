/* mbarrier.c: an mbarrier's counts and phase, and the operations on them. */
#include "sim/exec/memory/mbarrier.h"

#include "sim/exec/memory/address_generation.h"

/* PTX leaves the layout open, and limits each count to 20 bits. The state that an arrival returns
 * is the barrier as it was before. */
typedef union mbarrier {
    uint64_t bits;
    struct {
        int64_t transactions : 21;
        uint64_t pending : 21, expected : 21, phase : 1;
    };
} Mbarrier;

static_assert(sizeof(Mbarrier) == sizeof(uint64_t), "a program reserves 8 bytes for an mbarrier");

enum { FIRST_VALUE = 2 }; /* the source after the address */

static void complete_phase_if_done(Mbarrier *barrier)
{
    if (barrier->pending == 0 && barrier->transactions == 0) {
        barrier->phase ^= 1;
        barrier->pending = barrier->expected;
    }
}

static void arrive(Mbarrier *barrier, const Op *op, uint32_t value)
{
    bool expects = op_has(op, MOD_EXPECT_TX);
    uint32_t count = expects ? 1 : value;
    if (expects)
        barrier->transactions += value;
    if (op_has(op, MOD_ARRIVE_DROP))
        barrier->expected -= count;
    barrier->pending -= count;
    complete_phase_if_done(barrier);
}

static void operate(Mbarrier *barrier, const Op *op, const Registers *registers, unsigned lane)
{
    uint32_t value =
        op->src_count > FIRST_VALUE ? read_word(registers, op->src[FIRST_VALUE])[lane] : 1;
    if (op->opcode == OP_CP_ASYNC_MBARRIER_ARRIVE) {
        /* The copies that it waits for are already done. Without .noinc it adds one to the pending
         * count and then arrives, which changes nothing. */
        if (op_has(op, MOD_NOINC))
            arrive(barrier, op, 1);
    } else if (op_has(op, MOD_INIT)) {
        *barrier = (Mbarrier){.pending = value, .expected = value};
    } else if (op_has(op, MOD_TEST_WAIT) || op_has(op, MOD_TRY_WAIT)) {
        unsigned awaited =
            op_has(op, MOD_PARITY)
                ? value & 1
                : (Mbarrier){read_pair(registers, op->src + FIRST_VALUE, lane)}.phase;
        write_predicate(registers, op->dst[0], barrier->phase != awaited ? ALL_LANES : 0,
                        1u << lane);
    } else if (op_has(op, MOD_ARRIVE) || op_has(op, MOD_ARRIVE_DROP)) {
        uint64_t state = barrier->bits;
        arrive(barrier, op, value);
        for (unsigned word = 0; word < op->dst_count; word++)
            registers->words[op->dst[word]].lane[lane] = (uint32_t)(state >> 32 * word);
    } else if (op_has(op, MOD_EXPECT_TX) || op_has(op, MOD_COMPLETE_TX)) {
        barrier->transactions += op_has(op, MOD_EXPECT_TX) ? value : -(int64_t)value;
        complete_phase_if_done(barrier);
    }
}

void act_mbarrier(Warp *warp, const Step *step, LaneMask lanes, Effect *effect)
{
    const Op *op = step->op;
    const Registers *registers = &warp->registers;
    if (op_has(op, MOD_PENDING_COUNT)) {
        FOR_EACH_LANE (lane, lanes)
            registers->words[op->dst[0]].lane[lane] =
                (Mbarrier){read_pair(registers, op->src, (unsigned)lane)}.pending;
        return;
    }
    WarpAccess access = warp_access_of(warp, step, lanes, true);
    access.size = sizeof(Mbarrier);
    effect->kind = EFFECT_LOAD; /* timed as a load: lanes that name one barrier do not conflict */
    for (const Footprint *part; (part = next_footprint(&access, effect)) &&
                                require_shared_memory(&access, part, effect);) {
        FOR_EACH_LANE (lane, part->lanes) {
            uint8_t *place = part->memory + part->offsets.lane[lane];
            Mbarrier barrier;
            memcpy(&barrier, place, sizeof barrier);
            operate(&barrier, op, registers, (unsigned)lane);
            memcpy(place, &barrier, sizeof barrier);
        }
    }
}
