/* stalls.c: settling a warp that is not about to issue. */
#include "sim/sm/stalls.h"

void warp_settle(Sm *sm, WarpSlot *slot, Cycle now)
{
    if (now <= slot->counted_until)
        return;
    Cycle from = settle_hold(sm, slot, now);
    /* After a fault, a warp that has exited may never be retired. */
    if (from < now && slot->next)
        settle_wait(sm, slot, warp_sink(sm, slot, slot->next->index), from, now);
    slot->counted_until = now;
}
