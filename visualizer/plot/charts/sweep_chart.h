/* sweep_chart.h: a sweep's curves: lines against a numeric option, and bars against any other key.
 *
 * The x axis is logarithmic where that spaces the option's values more evenly. A run to which the
 * option does not apply is a dashed level line.
 */
#pragma once

#include "logparse/analysis/sweep/curves.h"
#include "visualizer/plot/draw/theme.h"

/* The size at which it reads best. */
enum { SWEEP_CHART_WIDTH = 860, SWEEP_CHART_HEIGHT = 420 };

/* Where a point or a bar was drawn. */
typedef struct sweep_hit_box {
    Box box;
    const Curve *curve;
    const CurvePoint *point;
} SweepHitBox;

typedef struct sweep_chart {
    const Curves *curves;
    bool logarithmic;     /* the y axis; values of 0 and less are left out */
    GHashTable *selected; /* the SweepRows to pick out, or NULL */
    GArray *hit_boxes;    /* SweepHitBox, replaced by each drawing; or NULL */
} SweepChart;

void sweep_chart_draw(cairo_t *cr, const Theme *theme, double width, double height,
                      const SweepChart *chart);

/* The spot at this place whose middle is nearest, or NULL. */
const SweepHitBox *sweep_chart_hit_box_at(const SweepChart *chart, double x, double y);
