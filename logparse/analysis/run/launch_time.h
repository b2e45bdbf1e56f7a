/* launch_time.h: the parts of one launch's cycles, as far as its run tells them.
 *
 * A run folder's profile gives them exactly. Without one, they come from the cycles in which an SM
 * was active, and from the log's count of resident blocks.
 */
#pragma once

#include "logparse/model/run.h"

/* In cycles. A part that the run does not give is 0, but for `tail`. */
typedef struct launch_time {
    double overhead; /* of launching, before the first block and after the last */
    double queued;   /* while other launches held the SMs */
    double active;   /* all the rest. The three parts below lie within it */
    double startup;  /* warps waited for their first instruction, or for code to be fetched */
    double drain;    /* after the last block, waiting for stores and atomics */
    double tail;     /* at most a quarter of the warps or blocks were left; NAN if not known */
} LaunchTime;

LaunchTime launch_time(const Run *run, const Launch *launch);

/* The sum over the timed ones of these launches. */
LaunchTime launches_time(const Run *run, Launch *const *launches, unsigned count);
