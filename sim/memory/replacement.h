/* replacement.h: the policies that l1.replacement and l2.replacement can name, which
 * replacements.def lists. */
#pragma once

#include "sim/policy/replacement_policy.h"

#define REPLACEMENT(name) extern const Replacement replacement_##name;
#include "sim/memory/replacements.def"
#undef REPLACEMENT

/* NULL if there is none. */
const Replacement *replacement_named(const char *name);

#define REPLACEMENT(name) " " #name
static const char replacement_names[] =
#include "sim/memory/replacements.def"
    ;
#undef REPLACEMENT
