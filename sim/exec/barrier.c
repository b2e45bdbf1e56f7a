/* barrier.c: count the warps at each barrier, and release them when all have arrived. */
#include "sim/exec/barrier.h"

#include "sim/exec/diagnose.h"

/* If the instruction before `pc` is a bar.red, writes its result in `lanes`. */
static void give_result(Warp *warp, uint32_t pc, LaneMask lanes, const Barrier *barrier)
{
    const Op *op = &warp_kernel(warp)->ops[pc - 1];
    if (!lanes || op->opcode != OP_BAR || !op_has(op, MOD_RED))
        return;
    if (op_has(op, MOD_POPC)) {
        lanes_fill(&warp->registers.words[op->dst[0]], barrier->votes, lanes);
    } else {
        bool result = op_has(op, MOD_AND) ? barrier->votes == barrier->voters : barrier->votes > 0;
        write_predicate(&warp->registers, op->dst[0], result ? ALL_LANES : 0, lanes);
    }
}

static void release_if_full(Block *block, unsigned id, Effect *effect)
{
    Barrier *barrier = &block->barriers[id];
    if (barrier->arrived < (barrier->expected ? barrier->expected : block->live_warps))
        return;
    FOR_EACH_BIT (index, barrier->waiting) {
        Warp *warp = block->warps[index];
        warp->state = WARP_RUNNING;
        if (barrier->voters) {
            give_result(warp, warp->pc, warp->active, barrier);
            for (unsigned i = 0; i < warp->parked_count; i++)
                give_result(warp, warp->parked[i].pc, warp->parked[i].lanes, barrier);
        }
    }
    effect->released |= barrier->waiting;
    *barrier = (Barrier){0};
    block->barriers_in_use &= ~(1u << id);
}

void barrier_arrive(Warp *warp, const SyncGroup *group, Effect *effect)
{
    const Step *step = group->arrivals[0].step;
    unsigned lane = first_lane(group->arrivals[0].lanes);
    uint32_t id = read_word(&warp->registers, step->op->src[0])[lane];
    uint32_t threads = read_word(&warp->registers, step->op->src[1])[lane];
    if (id >= BARRIER_COUNT || threads % WARP_SIZE != 0) {
        diagnose(warp, step, lane, effect, FAULT_ILLEGAL_INSTRUCTION,
                 "barrier %u for %u threads: there are %d barriers, and each counts whole warps",
                 id, threads, BARRIER_COUNT);
        return;
    }

    Block *block = warp->block;
    Barrier *barrier = &block->barriers[id];
    block->barriers_in_use |= 1u << id;
    barrier->arrived++;
    barrier->expected = threads / WARP_SIZE;
    for (const SyncArrival *arrival = group->arrivals;
         arrival < group->arrivals + group->arrival_count; arrival++) {
        const Op *op = arrival->step->op;
        if (op_has(op, MOD_RED)) {
            barrier->voters += lane_count(arrival->lanes);
            barrier->votes +=
                lane_count(arrival->lanes & read_predicate(&warp->registers, op->src[2]));
        }
    }
    if (!op_has(step->op, MOD_ARRIVE)) {
        barrier->waiting |= 1u << warp->index;
        warp->state = WARP_AT_BARRIER;
    }
    release_if_full(block, id, effect);
}

/* Call it when a warp has arrived or exited. */
static void count_own_arrivals(Block *block, Effect *effect)
{
    uint32_t least = UINT32_MAX;
    for (uint32_t i = 0; i < block->grid->warps_per_block; i++)
        if (block->warps[i]->state != WARP_EXITED)
            least = MIN(least, block->warps[i]->cluster_arrivals);
    if (least != block->cluster_barrier.own)
        effect->async |= ASYNC_POSTED;
    block->cluster_barrier.own = least;
}

static uint32_t phases_over(const Block *block)
{
    uint32_t least = UINT32_MAX;
    for (uint32_t rank = 0; rank < block->grid->cluster_blocks; rank++)
        least = MIN(least, block->cluster_barrier.arrivals[rank]);
    return least;
}

void cluster_barrier_reach(Warp *warp, const Op *op, Effect *effect)
{
    Block *block = warp->block;
    effect->async |= ASYNC_CLUSTER_BARRIER;
    if (op_has(op, MOD_ARRIVE)) {
        warp->cluster_arrivals++;
        block->cluster_barrier.is_used = true;
        count_own_arrivals(block, effect);
    } else if (++warp->cluster_waits > phases_over(block)) {
        block->cluster_barrier.waiting |= 1u << warp->index;
        warp->state = WARP_AT_BARRIER;
    }
}

uint32_t cluster_barrier_learn(Block *block, uint32_t rank, uint32_t count)
{
    ClusterBarrier *barrier = &block->cluster_barrier;
    barrier->arrivals[rank] = count;
    uint32_t over = phases_over(block), released = 0;
    FOR_EACH_BIT (index, barrier->waiting) {
        if (block->warps[index]->cluster_waits <= over) {
            block->warps[index]->state = WARP_RUNNING;
            released |= 1u << index;
        }
    }
    barrier->waiting &= ~released;
    return released;
}

void barrier_leave(Block *block, Effect *effect)
{
    block->live_warps--;
    if (block->cluster_barrier.is_used || (block->grid->cluster_blocks > 1 && !block->live_warps))
        count_own_arrivals(block, effect);
    FOR_EACH_BIT (id, block->barriers_in_use)
        release_if_full(block, (unsigned)id, effect);
}
