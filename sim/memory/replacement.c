/* replacement.c: finding a replacement policy by its name. */
#include "sim/memory/replacement.h"

#include "sim/config/option.h"

const Replacement *replacement_named(const char *name)
{
#define REPLACEMENT(policy)                                                                        \
    if (g_ascii_strcasecmp(name, replacement_##policy.name) == 0)                                  \
        return &replacement_##policy;
#include "sim/memory/replacements.def"
#undef REPLACEMENT
    return NULL;
}

bool replacement_check(const Config *config, const char *key, const char *name, GError **error)
{
    static const char names[] =
#define REPLACEMENT(policy) " " #policy
#include "sim/memory/replacements.def"
#undef REPLACEMENT
        ;
    return replacement_named(name) || config_reject(config, key, error, "is not one of:%s", names);
}
