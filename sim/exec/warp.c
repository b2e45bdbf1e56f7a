/* warp.c: the table of a warp's parked splits. */
#include "sim/exec/warp.h"

#include "sim/base/invariant.h"

void warp_park(Warp *warp, LaneMask lanes, uint32_t pc, SplitState state)
{
    warp->active &= ~lanes;
    if (state != SPLIT_WAITING)
        warp->lowest_parked = MIN(warp->lowest_parked, pc);
    for (WarpSplit *split = warp->parked; split < warp->parked + warp->parked_count; split++) {
        if (split->pc == pc && (split->state == SPLIT_WAITING) == (state == SPLIT_WAITING)) {
            warp->has_reconverged |= state == SPLIT_READY;
            split->lanes |= lanes;
            split->state = state;
            return;
        }
    }
    INVARIANT(lanes && warp->parked_count < WARP_SIZE, "no room to park lanes 0x%08x as split %u",
              lanes, warp->parked_count);
    warp->parked[warp->parked_count++] = (WarpSplit){pc, lanes, state};
}
