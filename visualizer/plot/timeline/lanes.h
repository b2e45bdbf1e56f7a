/* lanes.h: the swimlanes above the plots: one for each stream, with a bar for each launch and copy.
 *
 * A lane here is not a warp's lane, and a LaneBlock is such a bar, not a thread block.
 */
#pragma once

#include "logparse/series/axis.h"
#include "visualizer/plot/draw/text.h"
#include "visualizer/plot/timeline/viewport.h"

typedef struct lane_block {
    Span time;
    unsigned lane;
    const char *name;
    unsigned color;       /* palette index; a kernel has the same in every run */
    const Launch *launch; /* exactly one of `launch` and `copy` is set */
    const Copy *copy;
    unsigned launch_index;
} LaneBlock;

typedef struct lanes {
    GArray *streams; /* unsigned: the stream of each lane, ascending */
    GArray *blocks;  /* LaneBlock: the launches, then the copies */
    char *note;      /* explains launches without samples; or NULL */
    Box area;        /* set before drawing */
} Lanes;

/* Converts a span of a run's cycles to positions on its axis. */
Span span_on_axis(const Axis *axis, Span cycles);

/* `colors` maps kernel names to colour numbers, and gains the names it lacks. The lanes borrow from
 * the run until it is refreshed. */
Lanes *lanes_new(const Run *run, const Axis *axis, GHashTable *colors);
void lanes_free(Lanes *lanes);

/* The streams' names go to the left of the area. */
void lanes_draw(cairo_t *cr, const Theme *theme, const Lanes *lanes, Span time, double text_size);

/* A dotted line down `area` where each kernel ends, unless they would crowd the plot. */
void lanes_draw_boundaries(cairo_t *cr, const Theme *theme, const Lanes *lanes, Span time,
                           Box area);

/* The block drawn at a point, or NULL. */
const LaneBlock *lanes_block_at(const Lanes *lanes, Span time, double x, double y);
