/* json.h: reading a JSON file, and making JSON values of ours. */
#pragma once

#include <jansson.h>

#include "logparse/base/error.h"

/* Reads as input_read_text() does, and within the limits of bounds.h. Returns a new reference, in
 * which every number is a real. */
json_t *json_read_file(const char *path, GError **error);

/* An integer if the value is whole, and null if it is not finite. */
json_t *json_from_number(double value);

/* null for NULL. */
json_t *json_from_text(const char *text);
