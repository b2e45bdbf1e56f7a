/* ruler.h: the axes and colour bars that explain a plot. */
#pragma once

#include "visualizer/plot/draw/colormap.h"
#include "visualizer/plot/draw/legend.h"
#include "visualizer/plot/draw/scale.h"

/* An axis as it is drawn. */
typedef struct ruler {
    Scale scale;
    const char *title;  /* with its unit; may be NULL */
    bool grid;          /* a faint line across the area at each tick */
    bool integer_ticks; /* ticks only at whole numbers */
    bool unlabelled;    /* the grid alone */
    double density;     /* of ticks: 2 for twice the usual number; 0 for the usual */
    double angle;       /* of the labels along the bottom, in degrees up to 90 */
    double text_size;   /* 0 for TEXT_SIZE */
} Ruler;

/* The room that an axis with a title takes beside the area, at the usual text size. */
enum { RULER_LEFT_ROOM = 68, RULER_BOTTOM_ROOM = 42 };

/* The room under the area that this ruler takes. */
double ruler_bottom_room(const Ruler *ruler);

/* Draw these before the data, so that the grid lies under it. */
void ruler_draw_bottom(cairo_t *cr, const Theme *theme, Box area, const Ruler *ruler);
void ruler_draw_left(cairo_t *cr, const Theme *theme, Box area, const Ruler *ruler);

/* An upright bar of the colormap in `bar`, with the axis's labels and title on its right. */
void colorbar_draw(cairo_t *cr, const Theme *theme, Box bar, const Colormap *colormap,
                   const Ruler *ruler);
