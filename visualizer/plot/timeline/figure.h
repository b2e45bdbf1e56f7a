/* figure.h: plots of one or more runs over time, stacked on one time axis.
 *
 *     g_autoptr(Figure) figure = figure_new(runs, &(FigureOptions){0}, &error);
 *     Drawing drawing = figure_drawing(figure);
 *     image_save(&drawing, "overview.png", &error);
 */
#pragma once

#include "logparse/model/run.h"
#include "visualizer/plot/draw/image.h"

typedef struct figure Figure;

/* The command line's options, unparsed. NULL selects an option's default. */
typedef struct figure_options {
    const char *const *metrics; /* names or expressions, NULL-terminated; none: the overview */
    const char *layout;         /* a saved layout's title or file */
    const char *kind;           /* auto, line, heatmap, stacked or scatter */
    const char *compare;        /* overlay, side-by-side or difference */
    const char *align;          /* busy, cycles, kernel or instructions */
    const char *range;          /* FROM:TO along the time axis */
    const char *size;           /* WIDTHxHEIGHT */
    const char *const
        *settings; /* KEY=VALUE as in a saved layout, NULL-terminated; for every plot */
    bool dark;
} FigureOptions;

/* `runs` holds at least one Run. Fails on a bad option, or a
 * metric that no run has. */
Figure *figure_new(const GPtrArray *runs, const FigureOptions *options, GError **error);
void figure_free(Figure *figure);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Figure, figure_free)

/* The drawing is valid as long as the figure is. */
Drawing figure_drawing(Figure *figure);

/* Sets any drawing's size from WIDTHxHEIGHT. */
bool figure_parse_size(const char *size, Drawing *drawing, GError **error);
