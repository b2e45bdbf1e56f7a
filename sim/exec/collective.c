/* collective.c: park the lanes that reach a collective early, until the last of its members
 * arrives. */
#include "sim/exec/collective.h"

#include "sim/exec/barrier.h"
#include "sim/exec/exchange.h"
#include "sim/exec/warpgroup.h"
#include "sim/isa/wgmma.h"

static void complete(Warp *warp, const SyncGroup *group, Effect *effect)
{
    Opcode opcode = group->arrivals[0].step->op->opcode;
    Monitor *monitor = warp->block->core->monitor;
    if (G_UNLIKELY(monitor))
        monitor->collective(monitor, warp, group);
    if (opcode == OP_BAR)
        barrier_arrive(warp, group, effect);
    else if (is_warpgroup_op(group->arrivals[0].step->op))
        warpgroup_arrive(warp, group, effect);
    else if (opcode == OP_BAR_CLUSTER)
        cluster_barrier_reach(warp, group->arrivals[0].step->op, effect);
    else if (opcode != OP_BAR_WARP)
        exchange(&warp->registers, group);
}

/* Collects the waiting splits that `first`'s member mask names, and those that theirs name in turn.
 * False if some of these lanes have not arrived yet. */
static bool find_group(const Warp *warp, const WarpSplit *first, SyncGroup *group)
{
    Opcode opcode = warp->step_at[first->pc]->op->opcode;
    group->lanes = 0;
    group->arrival_count = 0;
    for (LaneMask needed = first->lanes; needed & ~group->lanes;) {
        LaneMask missing = needed & ~group->lanes;
        const WarpSplit *split = warp->parked, *end = split + warp->parked_count;
        while (split < end && !(split->state == SPLIT_WAITING && split->lanes & missing))
            split++;
        if (split == end || warp->step_at[split->pc]->op->opcode != opcode)
            return false;
        const Step *step = warp->step_at[split->pc];
        group->arrivals[group->arrival_count++] = (SyncArrival){step, split->lanes};
        group->lanes |= split->lanes;
        needed |= collective_members(warp, step->op, split->lanes);
    }
    return true;
}

/* Replaces the group's waiting splits by ready ones, each just past its instruction. */
static void release_lanes(Warp *warp, const SyncGroup *group)
{
    for (unsigned i = warp->parked_count; i-- > 0;)
        if (warp->parked[i].lanes & group->lanes)
            warp->parked[i] = warp->parked[--warp->parked_count];
    for (const SyncArrival *arrival = group->arrivals;
         arrival < group->arrivals + group->arrival_count; arrival++)
        warp_park(warp, arrival->lanes, arrival->step->index + 1, SPLIT_READY);
}

void collective_resume(Warp *warp, Effect *effect)
{
    for (unsigned i = 0; i < warp->parked_count;) {
        SyncGroup group;
        if (warp->parked[i].state == SPLIT_WAITING && find_group(warp, &warp->parked[i], &group)) {
            release_lanes(warp, &group);
            complete(warp, &group, effect);
            i = 0;
        } else {
            i++;
        }
    }
}

void act_collective(Warp *warp, const Step *step, LaneMask lanes, Effect *effect)
{
    if (lanes == ALL_LANES || collective_members(warp, step->op, lanes) == lanes) {
        SyncGroup group;
        group.lanes = lanes;
        group.arrival_count = 1;
        group.arrivals[0] = (SyncArrival){step, lanes};
        complete(warp, &group, effect);
    } else {
        warp_park(warp, lanes, step->index, SPLIT_WAITING);
        collective_resume(warp, effect);
    }
}
