/* replacement.h: the policies that l1.replacement and l2.replacement can name, which
 * replacements.def lists. */
#pragma once

#include "sim/config/config.h"
#include "sim/policy/replacement_policy.h"

#define REPLACEMENT(name) extern const Replacement replacement_##name;
#include "sim/memory/replacements.def"
#undef REPLACEMENT

/* NULL if there is none. */
const Replacement *replacement_named(const char *name);

/* Whether `name`, the value of the option `key`, is one of them. */
bool replacement_check(const Config *config, const char *key, const char *name, GError **error);
