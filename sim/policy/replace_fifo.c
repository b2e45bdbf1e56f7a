/* replace_fifo.c: evict the line that came first, however often it was used. */
#include "sim/policy/replacement_policy.h"

#include <glib.h>

static unsigned stay(unsigned place)
{
    return place;
}

static unsigned to_front(G_GNUC_UNUSED unsigned ways, G_GNUC_UNUSED unsigned used,
                         G_GNUC_UNUSED bool streaming)
{
    return 0;
}

const Replacement replacement_fifo = {.name = "fifo", .after_hit = stay, .after_miss = to_front};
