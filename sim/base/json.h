/* json.h: additions to Jansson, for JSON that is written a piece at a time. */
#pragma once

#include <glib.h>
#include <jansson.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* An integer if the value is whole, and else a real. NULL if it is not finite. */
json_t *json_from_double(double value);

/* Appends any JSON value to `text`, and releases the value. `flags` are Jansson's. */
void json_append_value(GString *text, json_t *json, size_t flags);

/* Appends a quoted string, which must be UTF-8. */
void json_append_string(GString *text, const char *string);
