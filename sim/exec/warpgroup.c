/* warpgroup.c: hold warps at a wgmma or a setmaxnreg, and release them. */
#include "sim/exec/warpgroup.h"

#include "sim/exec/diagnose.h"
#include "sim/isa/wgmma.h"

static void hold_warp(Warp *warp, uint32_t *waiting)
{
    *waiting |= 1u << warp->index;
    warp->state = WARP_AT_BARRIER;
}

static void release_warps(Block *block, uint32_t *waiting, uint32_t warps, Effect *effect)
{
    FOR_EACH_BIT (index, warps)
        block->warps[index]->state = WARP_RUNNING;
    *waiting &= ~warps;
    effect->released |= warps;
}

static void multiply(Warp *warp, const Step *step, Effect *effect)
{
    Block *block = warp->block;
    unsigned first = warp->index / WARPGROUP_WARPS * WARPGROUP_WARPS;
    if (warp->alive != ALL_LANES || first + WARPGROUP_WARPS > block->grid->warps_per_block) {
        diagnose(warp, step, first_lane(warp->alive), effect, FAULT_ILLEGAL_INSTRUCTION,
                 "wgmma needs a whole warpgroup, which is threads %u to %u of the block",
                 first * WARP_SIZE, (first + WARPGROUP_WARPS) * WARP_SIZE - 1);
        return;
    }
    step->multiply(warp, step, ALL_LANES, effect);
    if (effect->kind == EFFECT_FAULT)
        return;
    uint32_t members = ((1u << WARPGROUP_WARPS) - 1) << first;
    hold_warp(warp, &block->at_wgmma);
    if ((block->at_wgmma & members) == members)
        release_warps(block, &block->at_wgmma, members, effect);
}

/* Registers are given out in eights. */
static int entry_registers(const Warp *warp)
{
    return (int)round_up(warp_kernel(warp)->hardware_registers, 8);
}

/* What the pool holds, in registers for each thread of one warp. */
static int spare_registers(const Block *block)
{
    int spare = 0;
    for (uint32_t i = 0; i < block->grid->warps_per_block; i++)
        spare -= block->warps[i]->extra_registers;
    return spare;
}

static void set_registers(Warp *warp, const Step *step, Effect *effect)
{
    int owned = entry_registers(warp) + warp->extra_registers, wanted = (int)step->op->size;
    bool grows = op_has(step->op, MOD_INC);
    if (grows ? wanted < owned : wanted > owned) {
        diagnose(warp, step, first_lane(warp->alive), effect, FAULT_ILLEGAL_INSTRUCTION,
                 "setmaxnreg.%s asks for %d registers, but the warp has %d", grows ? "inc" : "dec",
                 wanted, owned);
        return;
    }
    Block *block = warp->block;
    warp->registers_wanted = (int16_t)(wanted - owned);
    hold_warp(warp, &block->at_setmaxnreg);
    if (!grows) {
        warp->extra_registers += warp->registers_wanted;
        warp->registers_wanted = 0;
    }
    FOR_EACH_BIT (index, block->at_setmaxnreg) {
        Warp *asking = block->warps[index];
        if (asking->registers_wanted <= spare_registers(block)) {
            asking->extra_registers += asking->registers_wanted;
            release_warps(block, &block->at_setmaxnreg, 1u << index, effect);
        }
    }
}

void warpgroup_arrive(Warp *warp, const SyncGroup *group, Effect *effect)
{
    const Step *step = group->arrivals[0].step;
    if (step->op->opcode == OP_SETMAXNREG) {
        set_registers(warp, step, effect);
        return;
    }
    effect->kind = EFFECT_WARPGROUP;
    if (step->op->opcode == OP_WGMMA)
        multiply(warp, step, effect);
}
