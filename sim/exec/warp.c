/* warp.c: the table of a warp's parked splits. */
#include "sim/exec/warp.h"

void warp_park(Warp *warp, LaneMask lanes, uint32_t pc, SplitState state)
{
    warp->active &= ~lanes;
    if (state != SPLIT_WAITING)
        warp->lowest_parked = MIN(warp->lowest_parked, pc);
    for (WarpSplit *group = warp->parked; group < warp->parked + warp->parked_count; group++) {
        if (group->pc == pc && (group->state == SPLIT_WAITING) == (state == SPLIT_WAITING)) {
            warp->has_reconverged |= state == SPLIT_READY;
            group->lanes |= lanes;
            group->state = state;
            return;
        }
    }
    warp->parked[warp->parked_count++] = (WarpSplit){pc, lanes, state};
}
