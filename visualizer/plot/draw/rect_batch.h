/* rect_batch.h: fills large numbers of axis-aligned rectangles within a plot's area.
 *
 * A plot draws its data as rectangles, up to a hundred thousand in a frame, and cairo is too slow
 * for that. So for a raster target the batch writes the pixels itself, into an image that it paints
 * at the end. In an SVG or PDF the rectangles stay vector shapes.
 *
 * Coordinates are relative to the area's top left corner, and are clipped to the area.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "visualizer/plot/draw/theme.h"

/* A pixel in cairo's ARGB32 format: alpha in the top byte, then premultiplied red, green and blue.
 */
typedef uint32_t Pixel;

typedef struct rect_batch {
    cairo_t *cr;
    Box area;
    double density;         /* device pixels per cairo user unit */
    int width, height;      /* in device pixels */
    cairo_surface_t *image; /* NULL when drawing vector shapes */
    Pixel *pixels;
    Pixel color;
} RectBatch;

/* `as_image` rasterises even in an SVG or PDF, for data that would make too many shapes. */
RectBatch rect_batch_begin(cairo_t *cr, Box area, bool as_image);
void rect_batch_end(RectBatch *batch);

Pixel pixel_from(Color color, double alpha);
void rect_batch_set_color(RectBatch *batch, Pixel color);

/* Fills nothing unless left < right and top < bottom. */
void rect_batch_fill(RectBatch *batch, double left, double top, double right, double bottom);

/* Fills a row of `count` heat map cells. Each colour is opaque, or 0 for an empty cell. The batch
 * must have begun with `as_image`. */
void rect_batch_fill_row(RectBatch *batch, double top, double bottom, const double *lefts,
                         const double *rights, const Pixel *colors, size_t count);
