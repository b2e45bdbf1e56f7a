/* set_string.h: assigning to an owned string. GLib has g_set_str only from version 2.76. */
#pragma once

#include <glib.h>

/* Replaces `*field` by a copy of `value`, which may be NULL or `*field` itself. */
static inline void set_string(char **field, const char *value)
{
    char *copy = g_strdup(value);
    g_free(*field);
    *field = copy;
}
