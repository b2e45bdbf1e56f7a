/* json.h: a JSON file, read as input_read_text() does and within the limits of bounds.h. */
#pragma once

#include <jansson.h>

#include "logparse/base/error.h"

/* A new reference, in which every number is a real. */
json_t *json_read_file(const char *path, GError **error);
