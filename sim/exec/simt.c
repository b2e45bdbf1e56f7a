/* simt.c: run a warp to its next stop, and choose which of its lanes go next. */
#include "sim/exec/simt.h"

#include "sim/exec/diagnose.h"
#include "sim/exec/spin.h"

static WarpSplit *lowest_ready(Warp *warp)
{
    WarpSplit *lowest = NULL;
    for (WarpSplit *group = warp->parked; group < warp->parked + warp->parked_count; group++)
        if (group->state == SPLIT_READY && (!lowest || group->pc < lowest->pc))
            lowest = group;
    return lowest;
}

static WarpSplit *choose_group(Warp *warp)
{
    WarpSplit *chosen = lowest_ready(warp);
    if (chosen)
        return chosen;
    for (WarpSplit *group = warp->parked; group < warp->parked + warp->parked_count; group++)
        if (group->state == SPLIT_YIELDED)
            group->state = SPLIT_READY;
    return lowest_ready(warp);
}

static void reschedule(Warp *warp, Effect *effect)
{
    LaneMask before = warp->active;
    if (before)
        warp_park(warp, before, warp->pc, SPLIT_READY);
    WarpSplit *chosen = choose_group(warp);
    if (!chosen) {
        diagnose_stuck_warp(warp, effect);
        return;
    }
    warp->pc = chosen->pc;
    warp->active = chosen->lanes;
    effect->switched = !(before & warp->active);
    *chosen = warp->parked[--warp->parked_count];

    warp->lowest_parked = UINT32_MAX;
    for (const WarpSplit *group = warp->parked; group < warp->parked + warp->parked_count; group++)
        if (group->state != SPLIT_WAITING)
            warp->lowest_parked = MIN(warp->lowest_parked, group->pc);
    effect->reconverged = warp->has_reconverged && warp->state == WARP_RUNNING && !effect->released;
    warp->has_reconverged = false;
    if (warp->parked_count == 0)
        warp->yield_counter = 0;
}

const Step *warp_advance(Warp *warp, Effect *effect)
{
    const Registers *registers = &warp->registers;
    const Step *step = warp->step_at[warp->pc];
    LaneMask active = warp->active, lanes;
    for (;; step++) {
        lanes = active & read_predicate(registers, step->guard);
        if (step->compute && lanes)
            step->compute(step->op, registers, lanes);
        if (step->ends_batch)
            break;
    }

    memset(effect, 0, offsetof(Effect, part_count) + sizeof effect->part_count);
    effect->lanes = lanes;
    warp->pc = step->index + 1;
    if (step->act && lanes) {
        step->act(warp, step, lanes, effect);
        if (step->polls || step->writes)
            spin_note_step(warp, step, effect);
    }
    bool others_first = warp->pc >= warp->lowest_parked || !warp->active || warp->has_reconverged;
    if (others_first && warp->state != WARP_EXITED && effect->kind != EFFECT_FAULT)
        reschedule(warp, effect);
    return step;
}
