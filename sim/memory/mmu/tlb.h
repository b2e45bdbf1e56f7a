/* tlb.h: one level of address translation: the pages that were used most recently.
 *
 * Up to TLB_WAYS entries are fully associative; more make sets of that many.
 */
#pragma once

#include "sim/stats/counters.h"

enum { TLB_WAYS = 16 };

typedef struct tlb_entry {
    uint32_t page; /* plus one, so that 0 is none */
    Cycle ready;   /* when its walk ends, in the level that walks */
} TlbEntry;

typedef struct tlb {
    TlbEntry *entries; /* each set, most recent first; made when first needed */
    uint32_t sets, ways;
} Tlb;

Tlb tlb_of(uint32_t entries);

/* Forgets every page. It can be used again, and needs no other freeing. */
void tlb_empty(Tlb *tlb);

/* The page's entry, now the most recent; or NULL. */
TlbEntry *tlb_find(Tlb *tlb, uint32_t page);

/* Likewise, but makes the entry if there is none. */
TlbEntry *tlb_add(Tlb *tlb, uint32_t page);
