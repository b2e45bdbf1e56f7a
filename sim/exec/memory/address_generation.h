/* address_generation.h: turn a warp's addresses into checked footprints.
 *
 * Nearly every access is one footprint. Lanes that point into different spaces or allocations are
 * taken a group at a time:
 *
 *     WarpAccess access = warp_access_of(warp, step, lanes, false);
 *     for (const Footprint *part; (part = next_footprint(&access, effect));)
 *         ...
 */
#pragma once

#include "sim/exec/memory/warp_access.h"

/* Adds to `effect` a footprint for as many of the remaining lanes as can share one, and returns it.
 * NULL if the first of them faults. */
const Footprint *generate_footprint(WarpAccess *access, Effect *effect);

/* The same, but also NULL when no lanes remain. */
static inline const Footprint *next_footprint(WarpAccess *access, Effect *effect)
{
    return access->remaining ? generate_footprint(access, effect) : NULL;
}

/* Whether the footprint is in shared memory, as some instructions require; faults if not. */
bool require_shared_memory(const WarpAccess *access, const Footprint *part, Effect *effect);

/* Reads bytes at a generic address as one lane sees them. False if they are not accessible. */
bool peek_generic(const Warp *warp, unsigned lane, uint64_t address, void *bytes, size_t size);
