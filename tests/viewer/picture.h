/* picture.h: a figure drawn in memory, to read its pixels, its text and where its panels lie. */
#pragma once

#include "visualizer/plot/timeline/figure.h"
#include "visualizer/plot/timeline/timeline.h"

typedef struct picture {
    Figure *figure;
    Timeline *timeline;
    cairo_surface_t *surface; /* a pixel to the unit */
    GArray *transcript;       /* DrawnText */
    char *text;               /* the same, each piece between two newlines */
} Picture;

#define STRINGS(...) ((const char *const[]){__VA_ARGS__, NULL})

GPtrArray *open_runs(const char *const *paths);

/* Fails the test if the options do not suit the runs. */
Picture *picture_of_runs(const GPtrArray *runs, FigureOptions options);
Picture *picture_new(const char *const *paths, FigureOptions options);

void picture_free(Picture *picture);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Picture, picture_free)

const Panel *picture_panel(const Picture *picture, unsigned index);

/* Where a time lies in a panel. */
double picture_x(const Picture *picture, const Panel *panel, double time);

Color picture_pixel(const Picture *picture, double x, double y);

/* Whether any pixel of the box has just about this colour. */
bool picture_has(const Picture *picture, Box box, Color color);
