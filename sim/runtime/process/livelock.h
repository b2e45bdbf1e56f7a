/* livelock.h: whether the program could still free a kernel whose warps all spin on memory.
 *
 * It could with a copy or a host function that is under way, or from a thread that is not waiting
 * for the device. What such a thread will do cannot be known, so the user is only told of it.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct livelock_detector {
    unsigned blocked_threads; /* in a call that returns only when the device has got further */
    bool has_other_work;
    unsigned program_threads; /* 0 until counted */

    int64_t since, last_seen; /* by the host's clock */
    bool warned;
} LivelockDetector;

/* Call this before each stretch of the device's work. */
void livelock_prepare(LivelockDetector *livelock, bool has_other_work);

/* For when every warp is waiting. */
bool livelock_is_certain(LivelockDetector *livelock);

/* True once, when warps have long been waiting for what another thread may never do. */
bool livelock_needs_warning(LivelockDetector *livelock);
