/* effect.h: what an operation did that takes time, beyond computing its registers. */
#pragma once

#include "sim/exec/footprint.h"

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
    EFFECT_SYSTEM_CALL, /* its result is there only once the journal is committed */
    EFFECT_FAULT,       /* see Core.fault */
} EffectKind;

typedef struct effect {
    EffectKind kind;
    LaneMask lanes;       /* that passed the guard */
    bool diverged;        /* they went different ways */
    bool switched;        /* the warp turned to other lanes */
    bool reconverged;     /* two groups met: on hardware, each runs the instruction where they do */
    bool deferred;        /* a load's result is there only once the journal is committed */
    uint32_t released;    /* the block's warps that a barrier let go */
    uint32_t nanoseconds; /* of a sleep */
    uint32_t part_count;
    Footprint parts[2 * WARP_SIZE];
} Effect;
