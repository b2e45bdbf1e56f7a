/* control.c: branches, indirect jumps, exits, traps and sleeps. */
#include "sim/exec/control.h"

#include "sim/exec/barrier.h"
#include "sim/exec/collective.h"
#include "sim/exec/diagnose.h"
#include "sim/exec/spin.h"

/* While other splits are parked, a loop yields to them after YIELD_THRESHOLD iterations. Yielding
 * sooner would keep an ordinary loop from reconverging. An iteration that polls counts as
 * POLLING_WEIGHT, so a spin loop yields after about 40: enough for a compare-and-swap loop, which
 * needs one iteration for each of the 32 lanes. */
enum { YIELD_THRESHOLD = 1 << 16, POLLING_WEIGHT = YIELD_THRESHOLD / (WARP_SIZE + 8) };

/* PTX's limit for nanosleep. */
enum { LONGEST_SLEEP_NS = 1000000 };

/* Counts one iteration of a loop, at its backward branch. True if it should yield to other
 * splits. */
static bool count_iteration(Warp *warp)
{
    bool has_polled = warp->polls != warp->polls_at_loop;
    warp->polls_at_loop = warp->polls;
    if (warp->parked_count)
        warp->yield_counter += has_polled ? POLLING_WEIGHT : 1;
    bool yields = warp->yield_counter >= YIELD_THRESHOLD;
    if (yields)
        warp->yield_counter = 0;
    if (has_polled)
        spin_note_iteration(warp, yields);
    else
        warp->idle_iterations = 0;
    return yields;
}

void act_branch(Warp *warp, const Step *step, LaneMask lanes, Effect *effect)
{
    uint32_t target = step->op->target;
    effect->diverged = lanes != warp->active;
    if (target <= step->index && count_iteration(warp))
        warp_park(warp, lanes, target, SPLIT_YIELDED);
    else if (effect->diverged)
        warp_park(warp, lanes, target, SPLIT_READY);
    else
        warp->pc = target;
}

static const SwitchCase *find_case(const Kernel *kernel, const Op *op, uint32_t key)
{
    for (uint32_t i = op->first_case; i < op->first_case + op->case_count; i++)
        if (kernel->cases[i].key == key)
            return &kernel->cases[i];
    return NULL;
}

void act_switch(Warp *warp, const Step *step, LaneMask lanes, Effect *effect)
{
    const uint32_t *keys = read_word(&warp->registers, step->op->src[0]);
    LaneMask all = warp->active;
    while (lanes) {
        uint32_t key = keys[first_lane(lanes)];
        const SwitchCase *chosen = find_case(warp_kernel(warp), step->op, key);
        if (!chosen) {
            diagnose(warp, step, first_lane(lanes), effect, FAULT_INVALID_PC,
                     "indirect jump or call with the value 0x%x, which leads nowhere", key);
            return;
        }
        LaneMask alike = 0;
        FOR_EACH_LANE (lane, lanes)
            alike |= (LaneMask)(keys[lane] == key) << lane;
        lanes &= ~alike;
        if (alike == all) {
            warp->pc = chosen->target;
        } else {
            effect->diverged = true;
            warp_park(warp, alike, chosen->target, SPLIT_READY);
        }
    }
}

void act_exit(Warp *warp, G_GNUC_UNUSED const Step *step, LaneMask lanes, Effect *effect)
{
    effect->diverged = lanes != warp->active;
    warp->active &= ~lanes;
    warp->alive &= ~lanes;
    if (warp->alive) {
        collective_resume(warp, effect);
    } else {
        warp->state = WARP_EXITED;
        barrier_leave(warp->block, effect);
    }
}

void act_trap(Warp *warp, const Step *step, LaneMask lanes, Effect *effect)
{
    diagnose(warp, step, first_lane(lanes), effect, FAULT_TRAP, "the kernel trapped");
}

void act_grid_dependency(G_GNUC_UNUSED Warp *warp, const Step *step, G_GNUC_UNUSED LaneMask lanes,
                         Effect *effect)
{
    effect->async |= op_has(step->op, MOD_WAIT) ? ASYNC_GRID_WAIT : ASYNC_GRID_TRIGGER;
}

void act_sleep(Warp *warp, const Step *step, LaneMask lanes, Effect *effect)
{
    uint32_t asked = read_word(&warp->registers, step->op->src[0])[first_lane(lanes)];
    effect->kind = EFFECT_SLEEP;
    effect->nanoseconds = MIN(asked, LONGEST_SLEEP_NS);
    if (warp->parked_count)
        warp_park(warp, warp->active, warp->pc, SPLIT_YIELDED);
}
