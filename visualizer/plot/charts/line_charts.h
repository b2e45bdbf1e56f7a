/* line_charts.h: charts of a line table: one column by line, and the breakdowns of one line. */
#pragma once

#include "logparse/analysis/source/breakdown.h"
#include "visualizer/plot/draw/theme.h"

/* What the user may change about a bar chart. NULL and 0 select the defaults. */
typedef struct line_chart_style {
    char *title, *x_title, *y_title;
    double title_size, x_size, y_size; /* of text, in pixels */
    double tick_density;               /* 2 for twice as many line numbers */
} LineChartStyle;

typedef struct line_chart {
    const LineTable *table; /* may be NULL */
    int column;             /* -1 for none */
    const char *file;
    unsigned selected;  /* a line to highlight, or 0 */
    double first, last; /* the lines in view; both 0 for all that ran */
    LineChartStyle style;
} LineChart;

/* A bar for each line of the file. */
void line_chart_draw(cairo_t *cr, const Theme *theme, double width, double height,
                     const LineChart *chart);

/* The row whose bar is nearest to x, in a chart `width` wide; NULL if the file has none. */
const LineRow *line_chart_row_at(const LineChart *chart, double width, double x);

/* Zooms in by `factor`, keeping the line at x in place. */
void line_chart_zoom(LineChart *chart, double width, double x, double factor);

/* Moves the bars `distance` to the right. */
void line_chart_pan(LineChart *chart, double width, double distance);

/* The warp-occupancy histogram of a row, or with NULL of the whole table. */
void lanes_chart_draw(cairo_t *cr, const Theme *theme, double width, double height,
                      const LineTable *table, const LineRow *row);

/* The same for stall cycles, by reason. */
void stalls_chart_draw(cairo_t *cr, const Theme *theme, double width, double height,
                       const LineTable *table, const LineRow *row);
