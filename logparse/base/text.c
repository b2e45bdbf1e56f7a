/* text.c: see text.h. */
#include "logparse/base/text.h"

char *text_from_bytes(const char *bytes)
{
    return g_utf8_make_valid(bytes, -1);
}

char *message_vprintf(const char *format, va_list arguments)
{
    g_autofree char *bytes = g_strdup_vprintf(format, arguments);
    return text_from_bytes(bytes);
}

char *message_printf(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *message = message_vprintf(format, arguments);
    va_end(arguments);
    return message;
}

size_t text_prefix_length(const char *text, size_t most_bytes)
{
    size_t length = strnlen(text, most_bytes);
    /* This finds the start of the character that the byte at `length` belongs to. */
    const char *end = g_utf8_find_prev_char(text, text + length + 1);
    return end ? (size_t)(end - text) : 0;
}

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
