/* ptx_map.h: for each line of a PTX file, the function it lies in and the source it came from.
 *
 * A line belongs to the nearest `.loc` above it in its function. A file may hold several modules,
 * each starting at `.version` and numbering its source files afresh. This reads directives only and
 * never fails: text that it does not understand has no origin.
 */
#pragma once

#include "logparse/model/place.h"

typedef struct origin {
    Place place;
    const struct origin *caller; /* where this code was inlined, or NULL */
} Origin;

typedef struct ptx_map PtxMap;

/* `lines` is NULL-terminated, line 1 first. The map keeps no pointer to it. */
PtxMap *ptx_map_new(char *const *lines);
void ptx_map_free(PtxMap *map);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtxMap, ptx_map_free)

/* These give NULL for a line that has none. The function is a mangled name. */
const Origin *ptx_map_origin(const PtxMap *map, unsigned line);
const char *ptx_map_function(const PtxMap *map, unsigned line);
const char *ptx_map_entry(const PtxMap *map, unsigned line); /* the function, if it is a kernel */

/* Records an origin known from elsewhere: `count` places, the innermost first. */
void ptx_map_set_origin(PtxMap *map, unsigned line, const Place *places, unsigned count);
