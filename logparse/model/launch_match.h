/* launch_match.h: pair the launches of one run with those of another. */
#pragma once

#include "logparse/model/run.h"

enum { NO_PARTNER = -1 };

/* For each launch of `base`, the index of its partner in `other`, or NO_PARTNER. Partners keep
 * their order, and as many launches as can be are paired with one of the same kernel. A launch
 * that has no name pairs with any. Free the result with g_free(). */
int *match_launches(const Run *base, const Run *other);
