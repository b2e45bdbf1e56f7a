/* special.c: special registers, the clocks, the active mask and execution counts. */
#include "sim/exec/system/special.h"

static uint32_t lane_special(Special special, unsigned lane)
{
    LaneMask own = 1u << lane, below = own - 1;
    switch (special) {
    case SPECIAL_LANEMASK_EQ:
        return own;
    case SPECIAL_LANEMASK_LE:
        return below | own;
    case SPECIAL_LANEMASK_LT:
        return below;
    case SPECIAL_LANEMASK_GE:
        return ~below;
    case SPECIAL_LANEMASK_GT:
        return ~(below | own);
    default:
        return lane;
    }
}

void compute_special(const Op *op, const Registers *registers, LaneMask mask)
{
    const Warp *warp = warp_of(registers);
    const Block *block = warp->block;
    Lanes *result = &registers->words[op->dst[0]];
    switch (op->special) {
    case SPECIAL_TID_X:
    case SPECIAL_TID_Y:
    case SPECIAL_TID_Z:
        lanes_copy(result, &block->grid->thread_ids[warp->index][op->special - SPECIAL_TID_X],
                   mask);
        break;
    case SPECIAL_CTAID_X:
        lanes_fill(result, block->index.x, mask);
        break;
    case SPECIAL_CTAID_Y:
        lanes_fill(result, block->index.y, mask);
        break;
    case SPECIAL_CTAID_Z:
        lanes_fill(result, block->index.z, mask);
        break;
    case SPECIAL_WARPID:
        lanes_fill(result, warp->slot, mask);
        break;
    case SPECIAL_SMID:
        lanes_fill(result, block->core->id, mask);
        break;
    default:
        FOR_EACH_LANE (lane, mask)
            result->lane[lane] = lane_special(op->special, (unsigned)lane);
    }
}

void act_read_clock(Warp *warp, const Step *step, LaneMask lanes, G_GNUC_UNUSED Effect *effect)
{
    const Core *core = warp->block->core;
    uint64_t time = core->clock;
    if (step->op->special == SPECIAL_GLOBALTIMER)
        time = time * 1000 / core->machine->clock_mhz;
    for (unsigned word = 0; word < step->op->dst_count; word++)
        lanes_fill(&warp->registers.words[step->op->dst[word]], (uint32_t)(time >> 32 * word),
                   lanes);
}

void compute_active_mask(const Op *op, const Registers *registers, LaneMask mask)
{
    lanes_fill(&registers->words[op->dst[0]], mask, mask);
}

void compute_tally(const Op *op, const Registers *registers, LaneMask mask)
{
    const Warp *warp = warp_of(registers);
    warp->block->executions[op - warp_kernel(warp)->ops] += lane_count(mask);
}
