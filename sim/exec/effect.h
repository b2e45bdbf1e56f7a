/* effect.h: what an action did, for the timing model.
 *
 * Exec computes results but knows no time. After each batch it fills in an Effect, which says what
 * has to be timed: the memory that was accessed, a change of control flow, or a sleep.
 */
#pragma once

#include "sim/exec/footprint.h"

#include <stddef.h>

typedef enum {
    EFFECT_NONE,
    EFFECT_LOAD,
    EFFECT_STORE,
    EFFECT_ATOMIC,
    EFFECT_REDUCTION, /* an atomic whose result nothing reads */
    EFFECT_PREFETCH,
    EFFECT_TEXTURE,
    EFFECT_ASYNC_COPY, /* global parts are read, and shared parts written */
    EFFECT_ASYNC_COMMIT,
    EFFECT_ASYNC_WAIT,
    EFFECT_FENCE,
    EFFECT_SLEEP,
    EFFECT_WARPGROUP,   /* a wgmma, or its fence or groups */
    EFFECT_SYSTEM_CALL, /* its result is ready only once the journal is committed */
    EFFECT_FAULT,       /* see Core.fault */
} EffectKind;

/* At worst each lane needs a footprint of its own, at each end of a cp.async. */
enum { MAX_EFFECT_PARTS = 2 * WARP_SIZE };

typedef struct effect {
    EffectKind kind;
    LaneMask lanes;       /* the active lanes whose guard was true */
    bool diverged;        /* the active lanes took different paths */
    bool switched;        /* another split of the warp became active */
    bool reconverged;     /* two splits merged; on hardware, each runs the instruction there */
    bool deferred;        /* a load's result is ready only once the journal is committed */
    uint32_t released;    /* a bit for each warp of the block that a barrier released */
    uint32_t nanoseconds; /* of a sleep */
    uint32_t part_count;
    uint8_t padding[40]; /* up to `parts`, which is aligned */
    Footprint parts[MAX_EFFECT_PARTS];
} Effect;

static_assert(
    offsetof(Effect, padding) + sizeof((Effect *)NULL)->padding == offsetof(Effect, parts) &&
        offsetof(Effect, parts) + MAX_EFFECT_PARTS * sizeof(Footprint) == sizeof(Effect),
    "effect_clear clears only what is before `padding`: add members there, and shrink it");

/* Makes the effect empty. It leaves `parts`, which is 12 KiB, alone. */
static inline void effect_clear(Effect *effect)
{
    memset(effect, 0, offsetof(Effect, padding));
}
