/* core.h: what exec needs from the place where blocks run: an SM, or the functional engine. */
#pragma once

#include "sim/base/slab.h"
#include "sim/exec/address_space.h"
#include "sim/exec/code.h"

#include <glib.h>
#include <string.h>

typedef struct journal Journal;

/* Which accesses fault when they are outside every allocation but in a mapped page. */
typedef enum { BOUNDS_NONE, BOUNDS_WRITES, BOUNDS_ALL } Bounds;

/* The same for every core of a device. */
typedef struct machine {
    AddressSpace *memory;
    Bounds bounds;
    uint32_t clock_mhz;
    void (*print)(void *user, const char *text, size_t length); /* or NULL */
    void *user;
    uint64_t releases; /* grows whenever an allocation may have gone */
} Machine;

/* A stretch of addresses that may be accessed. */
typedef struct address_range {
    uint64_t start, size;
    uint64_t physical; /* of `start` */
    bool host_can_write;
    uint8_t *memory; /* of `start`, if it is an allocation */
} AddressRange;

enum { RECENT_RANGES = 16 };

typedef struct core {
    Machine *machine;
    Slab *slab;       /* for its blocks; may be NULL */
    Journal *journal; /* where writes to global memory wait; NULL if they happen at once */
    uint64_t clock;   /* what the clock registers read; its owner keeps it */
    uint32_t id;

    GError *fault; /* the first; no warp of the core may run until it is taken */
    char *warning; /* the first since it was last taken */
    Code *warned_of;

    /* The allocations that instructions last used, good while `releases` is the machine's. */
    uint64_t releases;
    AddressRange recent[RECENT_RANGES];
} Core;

static inline bool range_holds(const AddressRange *range, uint64_t address, uint64_t size)
{
    uint64_t offset = address - range->start;
    return offset < range->size && size <= range->size - offset;
}

/* The allocation that holds `address`, or an empty region. An instruction gives its own `hint`. */
static inline const AddressRange *core_find_range(Core *core, unsigned hint, uint64_t address)
{
    if (core->releases != core->machine->releases) {
        memset(core->recent, 0, sizeof core->recent);
        core->releases = core->machine->releases;
    }
    AddressRange *recent = &core->recent[hint % RECENT_RANGES];
    if (!range_holds(recent, address, 1)) {
        const Allocation *found = address_space_find(core->machine->memory, address);
        *recent = found ? (AddressRange){found->address, found->size, found->physical,
                                         found->kind == MEMORY_MANAGED ||
                                             found->physical >= PHYSICAL_HOST,
                                         found->memory}
                        : (AddressRange){0};
    }
    return recent;
}

/* Tells the memory's watcher, if there is one, of a footprint that the host can write too: before
 * it is read, and after it is written. */
void machine_report_access(const Machine *machine, const Footprint *part, bool writes);
