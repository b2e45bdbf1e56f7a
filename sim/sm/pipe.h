/* pipe.h: a pipeline's entrance, which is shut for a while after each instruction.
 *
 * It keeps the sum of the cycles for which it has been shut. Two readings of that sum say how much
 * of a warp's wait was the pipeline's fault, with no work in the cycles between.
 */
#pragma once

#include "sim/stats/counters.h"

typedef struct pipe {
    Cycle free_at;     /* may be NEVER */
    Cycle free_cycles; /* before it was last shut */
} Pipe;

/* `now` is no earlier than the last pipe_occupy. */
static inline Cycle pipe_busy_cycles(const Pipe *pipe, Cycle now)
{
    return (now < pipe->free_at ? now : pipe->free_at) - pipe->free_cycles;
}

/* Shuts it from `now` until `free_at`, which is no earlier, whatever was planned before. */
static inline void pipe_occupy(Pipe *pipe, Cycle now, Cycle free_at)
{
    pipe->free_cycles = now - pipe_busy_cycles(pipe, now);
    pipe->free_at = free_at;
}
