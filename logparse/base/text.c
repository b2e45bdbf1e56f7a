/* text.c: see text.h. */
#include "logparse/base/text.h"

static guint caseless_hash(const void *key)
{
    guint hash = 5381;
    for (const char *letter = key; *letter; letter++)
        hash = hash * 33 + (guint)g_ascii_tolower(*letter);
    return hash;
}

static gboolean caseless_equal(const void *a, const void *b)
{
    return g_ascii_strcasecmp(a, b) == 0;
}

GHashTable *caseless_table_new(GDestroyNotify free_key, GDestroyNotify free_value)
{
    return g_hash_table_new_full(caseless_hash, caseless_equal, free_key, free_value);
}

void set_text(char **field, const char *text)
{
    if (!text)
        return;
    g_free(*field);
    *field = g_strdup(text);
}
