/* rect_batch.h: filling very many upright rectangles within a plot's area.
 *
 * Every mark of a plot is such a rectangle. Cairo takes too long over a frame's hundred thousand,
 * so on a surface of pixels the brush fills them itself. In an SVG or PDF they stay shapes.
 * Coordinates are from the area's top left corner, and what lies outside it is cut off.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "visualizer/plot/draw/theme.h"

/* Cairo's ARGB32: alpha in the top byte, the colour multiplied by it. */
typedef uint32_t Pixel;

typedef struct rect_batch {
    cairo_t *cr;
    Box area;
    double density;         /* device pixels to the unit */
    int width, height;      /* in device pixels */
    cairo_surface_t *image; /* NULL while the marks are shapes */
    Pixel *pixels;
    Pixel color;
} RectBatch;

/* `as_image` makes the marks one image even in an SVG or PDF, where they would be too many. */
RectBatch rect_batch_begin(cairo_t *cr, Box area, bool as_image);
void rect_batch_end(RectBatch *batch);

Pixel pixel_from(Color color, double alpha);
void rect_batch_set_color(RectBatch *batch, Pixel color);

/* Fills nothing unless left < right and top < bottom. */
void rect_batch_fill(RectBatch *batch, double left, double top, double right, double bottom);

/* A row of `count` cells, each in its own opaque ink or else in 0 for none. Needs `as_image`. */
void rect_batch_fill_row(RectBatch *batch, double top, double bottom, const double *lefts,
                         const double *rights, const Pixel *colors, size_t count);
