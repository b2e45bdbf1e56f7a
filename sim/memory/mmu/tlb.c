/* tlb.c: each set is a list in LRU order. */
#include "sim/memory/mmu/tlb.h"

#include "sim/base/bits.h"
#include "sim/base/hash.h"

#include <glib.h>

Tlb tlb_of(uint32_t entries)
{
    uint32_t sets = divide_up(entries, TLB_WAYS);
    return (Tlb){.sets = sets, .ways = entries / sets};
}

void tlb_empty(Tlb *tlb)
{
    g_clear_pointer(&tlb->entries, g_free);
}

static TlbEntry *set_of(const Tlb *tlb, uint32_t page)
{
    return tlb->entries + (size_t)hash_place(page, tlb->sets) * tlb->ways;
}

static TlbEntry *to_front(TlbEntry *set, uint32_t place, TlbEntry entry)
{
    for (uint32_t i = 0; i <= place; i++) {
        TlbEntry displaced = set[i];
        set[i] = entry;
        entry = displaced;
    }
    return set;
}

TlbEntry *tlb_find(Tlb *tlb, uint32_t page)
{
    if (!tlb->entries)
        return NULL;
    TlbEntry *set = set_of(tlb, page);
    for (uint32_t place = 0; place < tlb->ways; place++)
        if (set[place].page == page + 1)
            return to_front(set, place, set[place]);
    return NULL;
}

TlbEntry *tlb_add(Tlb *tlb, uint32_t page)
{
    if (!tlb->entries)
        tlb->entries = g_new0(TlbEntry, (size_t)tlb->sets * tlb->ways);
    TlbEntry *known = tlb_find(tlb, page);
    return known ? known : to_front(set_of(tlb, page), tlb->ways - 1, (TlbEntry){page + 1, 0});
}
