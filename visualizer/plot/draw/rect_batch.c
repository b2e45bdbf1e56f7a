/* rect_batch.c: rectangles snapped to device pixels, filled into an image or added to cairo's path.
 */
#include "visualizer/plot/draw/rect_batch.h"

#include <math.h>
#include <string.h>

/* Device pixels per unit in an SVG or PDF. The unit is a point, so this is 288 dpi. */
enum { PRINT_DENSITY = 4 };

RectBatch rect_batch_begin(cairo_t *cr, Box area, bool as_image)
{
    cairo_surface_t *target = cairo_get_target(cr);
    cairo_surface_type_t type = cairo_surface_get_type(target);
    bool print = type == CAIRO_SURFACE_TYPE_SVG || type == CAIRO_SURFACE_TYPE_PDF;
    RectBatch batch = {.cr = cr, .area = area, .density = PRINT_DENSITY};
    if (!print)
        cairo_surface_get_device_scale(target, &batch.density, NULL);
    batch.width = (int)fmax(area.width * batch.density, 1);
    batch.height = (int)fmax(area.height * batch.density, 1);
    if (as_image || !print) {
        batch.image = cairo_image_surface_create(CAIRO_FORMAT_ARGB32, batch.width, batch.height);
        batch.pixels = (Pixel *)(void *)cairo_image_surface_get_data(batch.image);
        if (!batch.pixels) /* too large: rect_batch_end hands cairo the failed surface */
            batch.width = batch.height = 0;
    }
    cairo_save(cr);
    cairo_translate(cr, area.x, area.y);
    cairo_scale(cr, 1 / batch.density, 1 / batch.density);
    return batch;
}

/* Fills the rectangles added to cairo's path since the colour last changed. Dividing by alpha
 * undoes the premultiplication. */
static void flush_shapes(RectBatch *batch)
{
    double alpha = batch->color >> 24;
    if (batch->image || alpha == 0)
        return;
    cairo_set_source_rgba(batch->cr, (batch->color >> 16 & 255) / alpha,
                          (batch->color >> 8 & 255) / alpha, (batch->color & 255) / alpha,
                          alpha / 255);
    cairo_fill(batch->cr);
}

void rect_batch_end(RectBatch *batch)
{
    flush_shapes(batch);
    if (batch->image) {
        cairo_surface_mark_dirty(batch->image);
        cairo_set_source_surface(batch->cr, batch->image, 0, 0);
        cairo_pattern_set_filter(cairo_get_source(batch->cr), CAIRO_FILTER_NEAREST);
        cairo_rectangle(batch->cr, 0, 0, batch->width, batch->height);
        cairo_fill(batch->cr);
        cairo_surface_destroy(batch->image);
    }
    cairo_restore(batch->cr);
}

Pixel pixel_from(Color color, double alpha)
{
    double full = alpha * 255;
    return (Pixel)(full + 0.5) << 24 | (Pixel)(color.red * full + 0.5) << 16 |
           (Pixel)(color.green * full + 0.5) << 8 | (Pixel)(color.blue * full + 0.5);
}

void rect_batch_set_color(RectBatch *batch, Pixel color)
{
    if (color != batch->color)
        flush_shapes(batch);
    batch->color = color;
}

/* Rounds a coordinate to the nearest pixel edge from 0 to `limit`. NAN gives 0. */
static inline int snap(const RectBatch *batch, double coordinate, int limit)
{
    double pixel = coordinate * batch->density + 0.5;
    return pixel >= limit ? limit : pixel > 0 ? (int)pixel : 0;
}

/* Porter-Duff OVER for premultiplied pixels: color + background * (1 - alpha). The mask 0xff00ff
 * leaves 8 spare bits above each of two channels, so one multiplication scales both: first red and
 * blue, then alpha and green. Using 256 for 1 turns the division into a shift. */
static inline Pixel over(Pixel color, Pixel background)
{
    uint32_t transparency = 256 - (color >> 24);
    return color + (((background & 0xff00ff) * transparency >> 8 & 0xff00ff) |
                    ((background >> 8 & 0xff00ff) * transparency & 0xff00ff00));
}

void rect_batch_fill(RectBatch *batch, double left, double top, double right, double bottom)
{
    int x0 = snap(batch, left, batch->width), x1 = snap(batch, right, batch->width);
    int y0 = snap(batch, top, batch->height), y1 = snap(batch, bottom, batch->height);
    if (x0 >= x1 || y0 >= y1)
        return;
    if (!batch->image) {
        cairo_rectangle(batch->cr, x0, y0, x1 - x0, y1 - y0);
        return;
    }
    Pixel color = batch->color;
    size_t stride = batch->width;
    Pixel *row = batch->pixels + y0 * stride, *end = batch->pixels + y1 * stride;
    if (color >> 24 == 255) {
        for (; row < end; row += stride)
            for (int x = x0; x < x1; x++)
                row[x] = color;
        return;
    }
    for (; row < end; row += stride)
        for (int x = x0; x < x1; x++)
            row[x] = over(color, row[x]);
}

void rect_batch_fill_row(RectBatch *batch, double top, double bottom, const double *lefts,
                         const double *rights, const Pixel *colors, size_t count)
{
    int y0 = snap(batch, top, batch->height), y1 = snap(batch, bottom, batch->height);
    if (y0 >= y1)
        return;
    Pixel *row = batch->pixels + (size_t)y0 * batch->width;
    for (size_t i = 0; i < count; i++)
        for (int x = snap(batch, lefts[i], batch->width),
                 end = snap(batch, rights[i], batch->width);
             x < end; x++)
            row[x] = colors[i];
    for (int y = y0 + 1; y < y1; y++)
        memcpy(batch->pixels + (size_t)y * batch->width, row, batch->width * sizeof *row);
}
