/* pointer.h: what lies at a point of a timeline as last drawn, and what is drawn over it for the
 * pointer: the cursor with its values, and the selection. */
#pragma once

#include "visualizer/plot/timeline/timeline.h"

typedef enum zone {
    ZONE_NONE,
    ZONE_LANES,
    ZONE_DATA,  /* a panel's area */
    ZONE_FRAME, /* the rest of a panel: its title and scales */
    ZONE_AXIS,  /* the time axis */
} Zone;

/* Good until the timeline is next shown or forgotten. */
typedef struct hit {
    Zone zone;
    double x, y;
    Box column;             /* the data's part of the column */
    double time;            /* within the view */
    const Panel *panel;     /* ZONE_DATA and ZONE_FRAME */
    const ShownRun *run;    /* whose block or place this is */
    const LaneBlock *block; /* or NULL */
    Place place;            /* the line that a CFLog's row stands for; or nowhere */
} Hit;

Hit timeline_hit(const Timeline *timeline, double x, double y);

/* The time at `x`, in the column where a drag began. */
double hit_time_at(const Timeline *timeline, const Hit *start, double x);

/* Zooms to the box from `start`, which is in a panel's area, to another point. */
void timeline_zoom_to_box(Timeline *timeline, const Hit *start, double x, double y);

void timeline_draw_selection(cairo_t *cr, const Theme *theme, const Timeline *timeline, Span time);
void timeline_draw_box(cairo_t *cr, const Theme *theme, const Hit *start, double x, double y);

/* A mark beside the panels of one plot. */
void timeline_draw_chosen(cairo_t *cr, const Theme *theme, const Timeline *timeline, int plot);

/* One line through all the panels, each one's value there, and details of what is under it. */
void timeline_draw_cursor(cairo_t *cr, const Theme *theme, const Timeline *timeline,
                          const Hit *hit);

/* The row at a height of a panel that maps rows. */
size_t panel_row_at(const Panel *panel, double y);
