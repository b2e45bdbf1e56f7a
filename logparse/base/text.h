/* text.h: where bytes become text, and small helpers for strings.
 *
 * Every string in the viewer is valid UTF-8, because bytes are decoded once, on their way in, and
 * nothing later checks or repairs them. Paths are the exception: they stay bytes, so that they can
 * be opened. To show one, use g_filename_display_name() or message_printf().
 */
#pragma once

#include <glib.h>

#define REPLACEMENT_CHARACTER "\ufffd"

/* Reads bytes as UTF-8. Each byte that is not valid there becomes one REPLACEMENT_CHARACTER. */
char *text_from_bytes(const char *bytes);

/* Formats a message whose arguments may include paths, and returns it as text. */
char *message_printf(const char *format, ...) G_GNUC_PRINTF(1, 2);
char *message_vprintf(const char *format, va_list arguments) G_GNUC_PRINTF(1, 0);

/* The length of the longest start of `text` that fits in `most_bytes` and splits no character. */
size_t text_prefix_length(const char *text, size_t most_bytes);

/* Replaces an owned string with a copy of `text`, unless that is NULL. */
void set_text(char **field, const char *text);

/* A hash table whose keys are strings, compared without regard to case. */
GHashTable *caseless_table_new(GDestroyNotify free_key, GDestroyNotify free_value);
