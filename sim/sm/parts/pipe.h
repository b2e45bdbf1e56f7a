/* pipe.h: the issue port of a pipeline, which is busy for a while after each instruction.
 *
 * It gives the total of the cycles for which it has been busy. The difference of two readings says
 * how much of a ready warp's wait was the pipeline's fault, with no work in the cycles between.
 */
#pragma once

#include "sim/stats/counters.h"

typedef struct pipe {
    Cycle free_at;     /* may be NEVER */
    Cycle free_cycles; /* the total for which it was free, before it was last occupied */
} Pipe;

/* `now` is no earlier than that of the last pipe_occupy. */
static inline Cycle pipe_busy_cycles(const Pipe *pipe, Cycle now)
{
    return (now < pipe->free_at ? now : pipe->free_at) - pipe->free_cycles;
}

/* Makes it busy from `now` until `free_at`, which is no earlier. That replaces any earlier plan. */
static inline void pipe_occupy(Pipe *pipe, Cycle now, Cycle free_at)
{
    pipe->free_cycles = now - pipe_busy_cycles(pipe, now);
    pipe->free_at = free_at;
}
