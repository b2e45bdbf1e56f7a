/* allocation_text.c: the phrases about an allocation that faults, refusals and --check share. */
#include "sim/exec/memory/allocation_text.h"

#include <inttypes.h>

void append_place_in(GString *text, const Allocation *allocation, uint64_t address)
{
    const char *what = allocation->kind == MEMORY_HEAP ? "a kernel's malloc"
                       : allocation->name              ? allocation->name
                                                       : "a buffer";
    g_string_append_printf(text, "%" PRIu64 " bytes into %s of %" PRIu64 " bytes at 0x%" PRIx64,
                           address - allocation->address, what, allocation->size,
                           allocation->address);
}

void append_history(GString *text, const Allocation *allocation)
{
    const AllocationHistory *history = allocation->history;
    if (history && history->allocated.callee)
        call_site_append(g_string_append(text, "\n  allocated by "), &history->allocated);
    if (history && history->freed.callee)
        call_site_append(g_string_append(text, "\n  freed by "), &history->freed);
}
