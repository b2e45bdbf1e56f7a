/* sweep_chart.h: a sweep's curves: lines against a numeric option, and bars against any other key.
 *
 * The x axis is logarithmic where that spaces the option's values more evenly. A run to which the
 * option does not apply is a dashed level line.
 */
#pragma once

#include "logparse/analysis/sweep/curves.h"
#include "visualizer/plot/draw/theme.h"

/* The chart's preferred size. */
enum { SWEEP_CHART_WIDTH = 860, SWEEP_CHART_HEIGHT = 420 };

/* The area in which the pointer hits a point or a bar. */
typedef struct sweep_hit_box {
    Box box;
    const Curve *curve;
    const CurvePoint *point;
} SweepHitBox;

typedef struct sweep_chart {
    const Curves *curves;
    bool logarithmic;     /* the y axis; values of 0 and less are left out */
    GHashTable *selected; /* the set of SweepRows to highlight, or NULL */
    GArray *hit_boxes;    /* SweepHitBox, replaced by each drawing; or NULL */
} SweepChart;

void sweep_chart_draw(cairo_t *cr, const Theme *theme, double width, double height,
                      const SweepChart *chart);

/* Of the hit boxes that contain the point, the one whose centre is nearest; or NULL. */
const SweepHitBox *sweep_chart_hit_box_at(const SweepChart *chart, double x, double y);
