/* lsu.h: an SM's load/store unit, which its sub-cores share.
 *
 * It works through instructions in order, a pass each cycle: one for each row of shared-memory
 * banks, and for L1 as many as its tags or its data banks need. It accepts work only so far ahead,
 * and none while L1's miss queue is full.
 */
#pragma once

#include "sim/memory/cache/l1.h"
#include "sim/sm/coalesce.h"
#include "sim/sm/instruction.h"
#include "sim/sm/pipe.h"

/* A warp's access that is waiting for L2. */
typedef struct pending_load {
    uint32_t outstanding;
    uint8_t slot;
    uint8_t stall;     /* the Counter that waiting for it is charged to */
    int8_t copy_group; /* of an asynchronous copy, else -1 */
    uint16_t latency;  /* from the last answer to its result */
    Cycle ready;       /* the earliest that its result can be */
    const Instruction *instruction;
} PendingLoad;

typedef struct lsu {
    const Config *config;
    Port passes;
    Pipe gate;
    Ticks tag_ticks, replay_ticks;
    Pool loads;
    Cache constant_l1; /* in front of L1's constant cache */
    L1 l1;
} Lsu;

/* One instruction on its way through. */
typedef struct lsu_transaction {
    const Instruction *instruction;
    RequestOrigin site;
    CounterSink sink;
    Cycle now;
    uint8_t slot;
    uint64_t local_base; /* the physical address of the warp's local memory */

    Cycle left;      /* when its last pass is over */
    Cycle ready;     /* when its result is there, but for `load` */
    Counter stall;   /* what waiting for that is charged to */
    uint32_t load;   /* the number of the Load that it waits for, or 0 */
    uint32_t writes; /* that it sent, each to be answered with its slot as the tag */
} LsuTransaction;

void lsu_init(Lsu *lsu, const Interconnect *interconnect, unsigned sm, SmSample *sample,
              Cycle *event_time);
void lsu_clear(Lsu *lsu);

/* Empties its caches for a new launch, which takes this much of their storage. */
void lsu_reset(Lsu *lsu, uint32_t shared_bytes);

/* Each of these fills in the second half of the passage, which starts as zero. */
void lsu_access(Lsu *lsu, const Effect *effect, LsuTransaction *transaction);
void lsu_pass(Lsu *lsu, uint32_t passes, uint32_t latency,
              LsuTransaction *transaction); /* without memory */
void lsu_constant_operand(Lsu *lsu, uint64_t physical, LsuTransaction *transaction);

/* Takes every answer that has arrived. */
void lsu_take_replies(Lsu *lsu, Cycle now);

static inline PendingLoad *lsu_load(const Lsu *lsu, uint32_t number)
{
    return pool_item(&lsu->loads, number);
}

/* Notes one answer for a load. If that was its last, the load is over and `finished` has a copy. */
bool lsu_note_reply(Lsu *lsu, uint32_t number, Cycle now, PendingLoad *finished);
