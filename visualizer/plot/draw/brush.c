/* brush.c: rectangles snapped to device pixels, filled into an image or added to cairo's path. */
#include "visualizer/plot/draw/brush.h"

#include <math.h>
#include <string.h>

/* Pixels to the unit in an SVG or PDF: 288 to the inch. */
enum { PRINT_DENSITY = 4 };

Brush brush_begin(cairo_t *cr, Box area, bool as_image)
{
    cairo_surface_t *target = cairo_get_target(cr);
    cairo_surface_type_t type = cairo_surface_get_type(target);
    bool print = type == CAIRO_SURFACE_TYPE_SVG || type == CAIRO_SURFACE_TYPE_PDF;
    Brush brush = {.cr = cr, .area = area, .density = PRINT_DENSITY};
    if (!print)
        cairo_surface_get_device_scale(target, &brush.density, NULL);
    brush.width = (int)fmax(area.width * brush.density, 1);
    brush.height = (int)fmax(area.height * brush.density, 1);
    if (as_image || !print) {
        brush.image = cairo_image_surface_create(CAIRO_FORMAT_ARGB32, brush.width, brush.height);
        brush.pixels = (Pixel *)(void *)cairo_image_surface_get_data(brush.image);
        if (!brush.pixels) /* too large: brush_end hands cairo the failed surface */
            brush.width = brush.height = 0;
    }
    cairo_save(cr);
    cairo_translate(cr, area.x, area.y);
    cairo_scale(cr, 1 / brush.density, 1 / brush.density);
    return brush;
}

/* Fills the shapes gathered since the ink was last changed. */
static void flush_shapes(Brush *brush)
{
    double alpha = brush->ink >> 24;
    if (brush->image || alpha == 0)
        return;
    cairo_set_source_rgba(brush->cr, (brush->ink >> 16 & 255) / alpha,
                          (brush->ink >> 8 & 255) / alpha, (brush->ink & 255) / alpha, alpha / 255);
    cairo_fill(brush->cr);
}

void brush_end(Brush *brush)
{
    flush_shapes(brush);
    if (brush->image) {
        cairo_surface_mark_dirty(brush->image);
        cairo_set_source_surface(brush->cr, brush->image, 0, 0);
        cairo_pattern_set_filter(cairo_get_source(brush->cr), CAIRO_FILTER_NEAREST);
        cairo_rectangle(brush->cr, 0, 0, brush->width, brush->height);
        cairo_fill(brush->cr);
        cairo_surface_destroy(brush->image);
    }
    cairo_restore(brush->cr);
}

Pixel pixel_from(Color color, double alpha)
{
    double full = alpha * 255;
    return (Pixel)(full + 0.5) << 24 | (Pixel)(color.red * full + 0.5) << 16 |
           (Pixel)(color.green * full + 0.5) << 8 | (Pixel)(color.blue * full + 0.5);
}

void brush_dip(Brush *brush, Pixel ink)
{
    if (ink != brush->ink)
        flush_shapes(brush);
    brush->ink = ink;
}

static inline int snap(const Brush *brush, double place, int limit)
{
    double pixel = place * brush->density + 0.5;
    return pixel >= limit ? limit : pixel > 0 ? (int)pixel : 0;
}

/* Two channels at a time. */
static inline Pixel over(Pixel ink, Pixel ground)
{
    uint32_t rest = 256 - (ink >> 24);
    return ink + (((ground & 0xff00ff) * rest >> 8 & 0xff00ff) |
                  ((ground >> 8 & 0xff00ff) * rest & 0xff00ff00));
}

void brush_fill(Brush *brush, double left, double top, double right, double bottom)
{
    int x0 = snap(brush, left, brush->width), x1 = snap(brush, right, brush->width);
    int y0 = snap(brush, top, brush->height), y1 = snap(brush, bottom, brush->height);
    if (x0 >= x1 || y0 >= y1)
        return;
    if (!brush->image) {
        cairo_rectangle(brush->cr, x0, y0, x1 - x0, y1 - y0);
        return;
    }
    Pixel ink = brush->ink;
    size_t stride = brush->width;
    Pixel *row = brush->pixels + y0 * stride, *end = brush->pixels + y1 * stride;
    if (ink >> 24 == 255) {
        for (; row < end; row += stride)
            for (int x = x0; x < x1; x++)
                row[x] = ink;
        return;
    }
    for (; row < end; row += stride)
        for (int x = x0; x < x1; x++)
            row[x] = over(ink, row[x]);
}

void brush_cells(Brush *brush, double top, double bottom, const double *lefts, const double *rights,
                 const Pixel *inks, size_t count)
{
    int y0 = snap(brush, top, brush->height), y1 = snap(brush, bottom, brush->height);
    if (y0 >= y1)
        return;
    Pixel *row = brush->pixels + (size_t)y0 * brush->width;
    for (size_t i = 0; i < count; i++)
        for (int x = snap(brush, lefts[i], brush->width),
                 end = snap(brush, rights[i], brush->width);
             x < end; x++)
            row[x] = inks[i];
    for (int y = y0 + 1; y < y1; y++)
        memcpy(brush->pixels + (size_t)y * brush->width, row, brush->width * sizeof *row);
}
