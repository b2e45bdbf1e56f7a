/* selection.h: which launches run with timing. The others run functionally.
 *
 * A launch is timed if there are no rules, or if any rule matches it:
 *
 *     scan*        a kernel's name or its template's, with * and ? as wildcards; or its symbol
 *     3  3-7  3-   launches by their index in the run, from 0
 *     scan*@3-7    by their index among the launches that match the name
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct selection Selection;

/* `rules` ends with NULL. */
Selection *selection_new(char *const *rules, GError **error);
void selection_free(Selection *selection);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Selection, selection_free)

/* Call this once for each launch, in order. Returns whether that launch is timed. */
bool selection_next(Selection *selection, const char *name, const char *symbol);

/* The first rule that has chosen no launch so far, or NULL. */
const char *selection_unused_rule(const Selection *selection);
