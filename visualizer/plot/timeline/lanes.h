/* lanes.h: a run's kernels and copies as named blocks, in a lane for each stream. */
#pragma once

#include "logparse/series/axis.h"
#include "visualizer/plot/draw/text.h"
#include "visualizer/plot/timeline/viewport.h"

typedef struct lane_block {
    Span time;
    unsigned lane;
    const char *name;
    unsigned color;       /* one for each kernel, whatever the run */
    const Launch *launch; /* one of these two */
    const Copy *copy;
    unsigned launch_index;
} LaneBlock;

typedef struct lanes {
    GArray *streams; /* unsigned: each lane's, ascending */
    GArray *blocks;  /* Block: the launches, then the copies */
    char *note;      /* on launches that have no samples, or NULL */
    Box area;        /* set before drawing */
} Lanes;

/* Where a run's cycles lie on its axis. */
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
