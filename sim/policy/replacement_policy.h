/* replacement_policy.h: what a policy implements to choose the line that a cache evicts.
 *
 * A set is a list of lines, and a miss always evicts the last. A policy chooses victims by saying
 * where in the list a line goes when it is hit and when it is inserted. Place 0 is the safest.
 */
#pragma once

#include <stdbool.h>

typedef struct replacement {
    const char *name; /* as l1.replacement and l2.replacement give it */
    /* The new place of a line that was hit at `place`. It may not be greater than `place`. */
    unsigned (*after_hit)(unsigned place);
    /* The place of a new line, below `ways`. The first `used` places hold lines. `streaming` is set
     * if the access asked for its line to be evicted first. */
    unsigned (*after_miss)(unsigned ways, unsigned used, bool streaming);
} Replacement;
