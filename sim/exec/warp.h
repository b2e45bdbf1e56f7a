/* warp.h: a running block and its warps. Exec knows what happens next, but not when.
 *
 * Lanes that have gone different ways make independent progress, as on Volta and later. One group
 * of them is active and the others are parked. The group at the lowest operation runs, groups that
 * meet merge, and one that seems to be spinning yields to the rest.
 */
#pragma once

#include "sim/exec/core.h"
#include "sim/exec/grid.h"

enum { BARRIER_COUNT = 16, MAX_BLOCK_WARPS = 32 };

typedef enum { WARP_RUNNING, WARP_AT_BARRIER, WARP_EXITED } WarpState;

typedef enum {
    SPLIT_READY,
    SPLIT_YIELDED, /* runs when no other is ready */
    SPLIT_WAITING, /* at a collective, for the other lanes that it names */
} SplitState;

typedef struct warp_split {
    uint32_t pc;
    LaneMask lanes;
    SplitState state;
} WarpSplit;

/* See spin.h. */
typedef struct spin {
    uint64_t fingerprint;
    uint32_t looks, patience; /* since it last matched, and before another is tried */
    uint64_t repeated_at;     /* on the core's clock, or 0 */
} Spin;

typedef struct block Block;

struct warp {
    Registers registers; /* first, for warp_of */
    const Step *const *step_at;
    Block *block;
    uint32_t pc; /* the next op to run */
    LaneMask active;
    uint32_t lowest_parked; /* the least pc of the groups that are not waiting */
    WarpState state;
    uint32_t polls;      /* how many steps that poll it has run */
    uint8_t index, slot; /* in the block; and in the SM, which its owner sets */
    uint8_t parked_count;
    bool has_reconverged; /* two groups, in this step */

    uint32_t idle_iterations; /* of loops that poll, since it last changed anything */

    LaneMask alive;
    uint32_t polls_at_loop, yield_counter;
    Spin spin;
    Lanes *local; /* word after word of each thread's local memory */
    WarpSplit parked[WARP_SIZE];
};

typedef struct barrier {
    uint32_t waiting;  /* a bit for each warp */
    uint32_t arrived;  /* warps, with those that went on without waiting */
    uint32_t expected; /* warps; 0 for all that have not exited */
    uint32_t voters, votes;
} Barrier;

struct block {
    const Grid *grid;
    Core *core;
    uint8_t *shared;
    uint64_t *executions; /* for each op, where tallies add their lanes */
    Dim3 index;
    uint32_t live_warps;
    uint32_t barriers_in_use; /* a bit for each */
    Warp *warps[MAX_BLOCK_WARPS];
    Barrier barriers[BARRIER_COUNT];

    void *storage, *local; /* kept from block to block */
    size_t storage_bytes, local_bytes, warp_bytes, layout;
};

/* Sets these lanes aside at `pc`. */
void warp_park(Warp *warp, LaneMask lanes, uint32_t pc, SplitState state);

/* The warp whose registers a ComputeFn was given. */
static inline const Warp *warp_of(const Registers *registers)
{
    return (const Warp *)registers;
}

static inline const Kernel *warp_kernel(const Warp *warp)
{
    return warp->block->grid->code->kernel;
}
