/* mmu.h: the last level of translation, which all SMs share, and the page walks behind it.
 *
 * A request that its SM could not translate comes here on its way to L2. A walk takes a fixed time
 * and makes no traffic, and requests for a page that is being walked wait for that walk.
 */
#pragma once

#include "sim/memory/mmu/tlb.h"
#include "sim/memory/network/interconnect.h"
#include "sim/memory/network/port.h"

typedef struct mmu {
    const Interconnect *interconnect;
    Mailbox *requests;
    Sender sender;
    Tlb tlb;
    Port walkers;
} Mmu;

/* `event_time` is where the time of its next event is kept. */
void mmu_init(Mmu *mmu, const Interconnect *interconnect, Cycle *event_time);

/* Runs every event before `until`, and returns the time of the next. */
Cycle mmu_run(Mmu *mmu, unsigned worker, Cycle until);
