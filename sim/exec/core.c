/* core.c: tell the memory's watcher what a kernel accesses. */
#include "sim/exec/core.h"

void machine_report_access(const Machine *machine, const Footprint *part, bool writes)
{
    const MemoryWatcher *watcher = address_space_watcher(machine->memory);
    if (watcher && part->dense)
        watcher->accessed(watcher->user, part->memory, part->extent, writes);
    FOR_EACH_LANE (lane, watcher && !part->dense ? part->lanes : 0)
        watcher->accessed(watcher->user, part->memory + part->offsets.lane[lane], part->size,
                          writes);
}
