/* timeline.h: a layout applied to runs: panels stacked under the kernels' lanes, on one time axis.
 *
 *     Timeline *timeline = timeline_new();
 *     timeline_show(timeline, layout, subjects, 0);
 *     viewport_zoom(&timeline->viewport, 2, 5000);
 *     timeline_draw(cr, theme, width, height, timeline);
 *
 * See pointer.h for what lies under the pointer, and range_report.h for a selection's statistics.
 */
#pragma once

#include "visualizer/plot/timeline/lanes.h"
#include "visualizer/plot/timeline/panel.h"

/* A run that is on show, or is the current one. */
typedef struct shown_run {
    const Dataset *dataset;
    unsigned index; /* among the open runs */
    unsigned column;
    const Axis *axis;
    Lanes *lanes;
} ShownRun;

typedef struct timeline {
    Viewport viewport;
    double scroll;      /* how far the panels have moved up, where they do not all fit */
    bool fit_height;    /* make them fit instead, however low that leaves them */
    int scroll_to_plot; /* a plot for the next drawing to scroll to, or NO_PLOT */

    /* The rest is only to be read. */
    const Layout *layout; /* NULL while nothing is shown */
    const GPtrArray *datasets;
    unsigned current;
    AxisKind axis_kind; /* as asked for by the layout last shown */
    GPtrArray *axes;
    GArray *runs;       /* ShownRun */
    GPtrArray *panels;  /* Panel, from the top and then from the left */
    GHashTable *tracks; /* what a track was made from -> Track */
    unsigned columns;

    /* As last drawn. */
    double width, height; /* 0 until then */
    Box window;           /* through which the panels show */
    double full_height;   /* of all the panels */
    double left, column_width, area_width;
} Timeline;

Timeline *timeline_new(void);
void timeline_free(Timeline *timeline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Timeline, timeline_free)

/* Borrows the layout and the Datasets, of which there is at least one. Call it again when the
 * layout changes: series that are still wanted are kept. */
void timeline_show(Timeline *timeline, const Layout *layout, const GPtrArray *datasets,
                   unsigned current);

/* Lets go of all that was borrowed or derived, but keeps the view. Call it when the runs change. */
void timeline_forget(Timeline *timeline);

/* Between the time axis and the current run's cycles. */
Span timeline_cycles(const Timeline *timeline, Span time);
Span timeline_time(const Timeline *timeline, Span cycles);

/* A DrawFunction. It draws nothing while nothing is shown. */
void timeline_draw(cairo_t *cr, const Theme *theme, double width, double height, void *timeline);

/* A height at which every panel reads well. */
double timeline_natural_height(Timeline *timeline, double width);

/* The part of a column that holds data, from the lanes down to the time axis. */
Box timeline_column(const Timeline *timeline, unsigned column);

/* "GPU-busy cycles", unless the layout has its own label. */
const char *timeline_axis_title(const Timeline *timeline);

static inline ShownRun *timeline_run(const Timeline *timeline, unsigned index)
{
    return &g_array_index(timeline->runs, ShownRun, index);
}
