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

static void fill_axis(Lanes *result, Dim3 place, unsigned axis, LaneMask mask)
{
    lanes_fill(result, axis == 0 ? place.x : axis == 1 ? place.y : place.z, mask);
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
    case SPECIAL_CTAID_Y:
    case SPECIAL_CTAID_Z:
        fill_axis(result, block->index, op->special - SPECIAL_CTAID_X, mask);
        break;
    case SPECIAL_CLUSTERID_X:
    case SPECIAL_CLUSTERID_Y:
    case SPECIAL_CLUSTERID_Z:
        fill_axis(result, dim3_divide(block->index, block->grid->cluster_size),
                  op->special - SPECIAL_CLUSTERID_X, mask);
        break;
    case SPECIAL_CLUSTER_CTAID_X:
    case SPECIAL_CLUSTER_CTAID_Y:
    case SPECIAL_CLUSTER_CTAID_Z:
        fill_axis(result, dim3_place(block->grid->cluster_size, block->rank),
                  op->special - SPECIAL_CLUSTER_CTAID_X, mask);
        break;
    case SPECIAL_CLUSTER_CTARANK:
        lanes_fill(result, block->rank, mask);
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
