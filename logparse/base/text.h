/* text.h: small helpers for strings. */
#pragma once

#include <glib.h>

/* Replaces an owned string with a copy of `text`, unless that is NULL. */
void set_text(char **field, const char *text);

/* A hash table whose keys are strings, compared without regard to case. */
GHashTable *caseless_table_new(GDestroyNotify free_key, GDestroyNotify free_value);
