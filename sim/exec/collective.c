/* collective.c: make the lanes that an instruction names wait for each other. */
#include "sim/exec/collective.h"

#include "sim/exec/barrier.h"
#include "sim/exec/exchange.h"

static void complete(Warp *warp, const SyncGroup *sync, Effect *effect)
{
    Opcode opcode = sync->arrivals[0].step->op->opcode;
    if (opcode == OP_BAR)
        barrier_arrive(warp, sync, effect);
    else if (opcode != OP_BAR_WARP)
        exchange(&warp->registers, sync);
}

/* Gathers the waiting groups that `first` needs, and those that they need. False if some lanes are
 * still elsewhere. */
static bool gather(const Warp *warp, const WarpSplit *first, SyncGroup *sync)
{
    Opcode opcode = warp->step_at[first->pc]->op->opcode;
    sync->lanes = 0;
    sync->arrival_count = 0;
    for (LaneMask needed = first->lanes; needed & ~sync->lanes;) {
        LaneMask missing = needed & ~sync->lanes;
        const WarpSplit *group = warp->parked, *end = group + warp->parked_count;
        while (group < end && !(group->state == SPLIT_WAITING && group->lanes & missing))
            group++;
        if (group == end || warp->step_at[group->pc]->op->opcode != opcode)
            return false;
        const Step *step = warp->step_at[group->pc];
        sync->arrivals[sync->arrival_count++] = (SyncArrival){step, group->lanes};
        sync->lanes |= group->lanes;
        needed |= collective_members(warp, step->op, group->lanes);
    }
    return true;
}

static void send_on(Warp *warp, const SyncGroup *sync)
{
    for (unsigned i = warp->parked_count; i-- > 0;)
        if (warp->parked[i].lanes & sync->lanes)
            warp->parked[i] = warp->parked[--warp->parked_count];
    for (const SyncArrival *arrival = sync->arrivals;
         arrival < sync->arrivals + sync->arrival_count; arrival++)
        warp_park(warp, arrival->lanes, arrival->step->index + 1, SPLIT_READY);
}

void collective_resume(Warp *warp, Effect *effect)
{
    for (unsigned i = 0; i < warp->parked_count;) {
        SyncGroup sync;
        if (warp->parked[i].state == SPLIT_WAITING && gather(warp, &warp->parked[i], &sync)) {
            send_on(warp, &sync);
            complete(warp, &sync, effect);
            i = 0;
        } else {
            i++;
        }
    }
}

void act_collective(Warp *warp, const Step *step, LaneMask lanes, Effect *effect)
{
    if (lanes == ALL_LANES || collective_members(warp, step->op, lanes) == lanes) {
        SyncGroup sync;
        sync.lanes = lanes;
        sync.arrival_count = 1;
        sync.arrivals[0] = (SyncArrival){step, lanes};
        complete(warp, &sync, effect);
    } else {
        warp_park(warp, lanes, step->index, SPLIT_WAITING);
        collective_resume(warp, effect);
    }
}
