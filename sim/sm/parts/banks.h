/* banks.h: how many passes an access makes through shared memory's 32 banks of 4-byte words.
 *
 * Lanes that want the same word share a pass (a broadcast); different words of one bank conflict,
 * and need a pass each. An 8-byte access is served half a warp at a time, and a 16-byte one a
 * quarter. If neighbouring lanes of a load read the same addresses in pairs, twice as many are
 * served at a time. Keeps no state.
 */
#pragma once

#include "sim/exec/footprint.h"

typedef struct passes {
    unsigned total;
    unsigned conflicts; /* the passes beyond those that the access's width needs */
} Passes;

/* What lanes with one address can do together. */
typedef enum {
    SHARING_NONE,  /* most atomics: they are serialised */
    SHARING_STORE, /* they share a pass */
    SHARING_LOAD,  /* they share a pass, and pairs of a wide access count as one */
} Sharing;

Passes bank_passes(const Footprint *part, Sharing sharing);
