/* invariant.h: assumptions of the hot paths, which would give wrong cycles silently if they broke.
 *
 *     INVARIANT(slot < MAX_SLOTS, "scheduler %s picked slot %u", scheduler->name, slot);
 *
 * Sanitizer builds (`make test SANITIZE=address`) define CHECK_INVARIANTS, and abort with the place
 * and the message. Other builds still compile the arguments, but never evaluate them.
 */
#pragma once

#include <glib.h>

#ifdef CHECK_INVARIANTS
enum { INVARIANTS_ARE_CHECKED = 1 };
#else
enum { INVARIANTS_ARE_CHECKED = 0 };
#endif

#define INVARIANT(condition, ...)                                                                  \
    do {                                                                                           \
        if (INVARIANTS_ARE_CHECKED && G_UNLIKELY(!(condition)))                                    \
            g_error(G_STRLOC ": broken invariant: " __VA_ARGS__);                                  \
    } while (0)
