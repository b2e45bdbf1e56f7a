/* scoreboard.c: the ways in which a warp starts to wait for its next instruction's operands. */
#include "sim/sm/scoreboard.h"

#include "sim/exec/simt.h"
#include "sim/sm/host_prefetch.h"

void warp_resume(Sm *sm, WarpSlot *slot, Cycle now)
{
    Warp *warp = slot->warp;
    if (warp->state == WARP_EXITED) {
        slot->next = NULL;
        slot->operands = 0;
        schedule_wakeup(sm, slot, now);
        return;
    }
    while (G_UNLIKELY(slot->instructions[warp->pc].unit == UNIT_NONE)) {
        Effect effect;
        warp_advance(warp, &effect);
    }
    slot->lanes = (uint8_t)lane_count(warp->active);
    slot->wanted = slot->kernel->info->timed->registers_ahead[warp->pc];
    await_operands(sm, slot, &slot->instructions[warp->pc], now);
    prefetch_warp(sm, slot);
}

void warp_recheck_operands(Sm *sm, WarpSlot *slot, Cycle now)
{
    sm->unscheduled &= ~slot_bit(sm, slot);
    /* The wait so far was for the load that was named until now. Settling will count it against the
     * one that is named then, so it is moved in advance, and does not depend on when samples fall.
     */
    uint64_t *awaited = slot->kernel->awaited;
    Cycle from = MIN(now, MAX(slot->counted_until, ready_cycle(slot->hold)));
    awaited[ready_producer(slot->operands)] += now - from;
    await_operands(sm, slot, slot->next, now);
    awaited[ready_producer(slot->operands)] -= CLAMP(ready_cycle(slot->operands), from, now) - from;
    prefetch_warp(sm, slot);
}
