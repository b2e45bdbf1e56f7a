/* line_match.h: which line of an edited file was which line before.
 *
 * Spacing is ignored. A line keeps its partner when code is added, removed or moved around it, and
 * an edited line is paired with the most similar of the lines that it replaced.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* For each line of `after`, by its number from 1, the number of its partner in `before`, or 0. */
unsigned *line_match(const GPtrArray *before, const GPtrArray *after);

/* Whether two lines differ in more than spacing. */
bool line_match_edited(const char *before, const char *after);
