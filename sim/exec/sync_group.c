/* sync_group.c: read a collective's member mask. */
#include "sim/exec/sync_group.h"

#include "sim/isa/wgmma.h"

LaneMask collective_members(const Warp *warp, const Op *op, LaneMask lanes)
{
    if (op->opcode == OP_BAR || op->opcode == OP_BAR_CLUSTER || is_warpgroup_op(op))
        return warp->alive;
    const uint32_t *masks = read_word(&warp->registers, op->src[op->src_count - 1]);
    LaneMask members = lanes;
    FOR_EACH_LANE (lane, lanes)
        members |= masks[lane];
    return members & warp->alive;
}
