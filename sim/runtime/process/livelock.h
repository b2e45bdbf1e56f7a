/* livelock.h: decides whether a kernel whose warps all spin on memory can ever go on.
 *
 * The host could still change that memory: with a copy or a host function that is in progress, or
 * from a thread that is not waiting for the device. What such a thread will do cannot be known, so
 * the run then continues, with a warning.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct livelock_detector {
    unsigned blocked_threads; /* threads in a call that waits for the device */
    bool has_other_work;
    unsigned program_threads; /* 0 until counted */

    int64_t since, last_seen; /* when the spinning began and was last seen, by the host's clock */
    bool warned;
} LivelockDetector;

/* Call this each time before the device runs. `has_other_work` says whether a copy or a host
 * function is in progress. */
void livelock_prepare(LivelockDetector *livelock, bool has_other_work);

/* Given that every warp is spinning, whether nothing on the host can release them. */
bool livelock_is_certain(LivelockDetector *livelock);

/* Returns true once, after the warps have long been spinning on a write that may never come. */
bool livelock_needs_warning(LivelockDetector *livelock);
