/* replace_lru.c: evict the line that was used least recently. */
#include "sim/policy/replacement_policy.h"

static unsigned to_front(unsigned place)
{
    (void)place;
    return 0;
}

/* Streaming lines are kept until they fill half of a set. After that, each new one is inserted as
 * the next victim, so a long stream does not evict what is there. */
static unsigned after_miss(unsigned ways, unsigned used, bool streaming)
{
    if (!streaming)
        return 0;
    return used < ways / 2 ? used : ways - 1;
}

const Replacement replacement_lru = {
    .name = "lru", .after_hit = to_front, .after_miss = after_miss};
