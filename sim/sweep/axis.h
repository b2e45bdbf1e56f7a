/* axis.h: lists of numbers in a grid that can be read in two ways.
 *
 * In "256, 512, 1024 MiB" the unit may be meant for all three, and "500, 1,500" may be two values.
 */
#pragma once

#include "sim/base/error.h"

/* `written` is the list as the file has it at `place`, and `values` its items. Fails if the other
 * reading is the likelier one, and warns if it is merely possible. */
bool axis_check(const char *place, const char *key, const char *written, char *const *values,
                GError **error);
