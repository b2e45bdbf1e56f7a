/* code.h: a kernel decoded for execution: a flat array of steps, each bound to its function.
 *
 * Most operations touch only their warp's registers, so when they run cannot be observed. The rest
 * are stops: memory, control flow, the clock. A warp runs everything up to its next stop in one go,
 * which keeps its registers in the host's cache however the warps interleave in simulated time.
 */
#pragma once

#include "sim/exec/compute.h"
#include "sim/exec/effect.h"

typedef struct warp Warp;
typedef struct step Step;

/* Does a stop's work in `lanes`, which is never empty. The warp's pc is already past it. */
typedef void ActionFn(Warp *warp, const Step *step, LaneMask lanes, Effect *effect);

struct step {
    ComputeFn *compute; /* NULL for an action, and for a filler that is a stop */
    const Op *op;
    Operand guard;
    bool ends_batch;
    bool polls;     /* it may be how a thread waits for another */
    bool writes;    /* it may change what other threads see */
    uint32_t index; /* of the op */
    ActionFn *act;

    /* An access moves `size` bytes for each lane, `piece` of them in each register. */
    uint8_t size, piece;
    bool sign_extends;
    GatherFn *gather; /* or NULL */
    AtomicFn *global_atomic, *shared_atomic;
};

typedef struct code {
    const Kernel *kernel;
    LocateFn *locate;
    Step *steps;          /* fillers have none */
    const Step **step_at; /* for each op, the first step at or after it */
    bool *is_target;      /* for each op: of a jump */
    bool warned;          /* of a stray access */
} Code;

static inline bool code_ends_batch(const Code *code, uint32_t index)
{
    return code->step_at[index]->index == index && code->step_at[index]->ends_batch;
}
