/* picture.c: drawing a figure on an image surface. */
#include "tests/viewer/picture.h"

#include <math.h>

#include "logparse/read/open.h"

GPtrArray *open_runs(const char *const *paths)
{
    GPtrArray *runs = g_ptr_array_new_with_free_func((GDestroyNotify)run_unref);
    for (; *paths; paths++) {
        g_autoptr(GError) error = NULL;
        g_ptr_array_add(runs, run_open(*paths, NULL, &error));
        g_assert_no_error(error);
    }
    return runs;
}

Picture *picture_of_runs(const GPtrArray *runs, FigureOptions options)
{
    g_autoptr(GError) error = NULL;
    Picture *picture = g_new(Picture, 1);
    picture->figure = figure_new(runs, &options, &error);
    g_assert_no_error(error);
    Drawing drawing = figure_drawing(picture->figure);
    picture->timeline = drawing.data;
    picture->surface =
        cairo_image_surface_create(CAIRO_FORMAT_RGB24, drawing.width, drawing.height);

    const Theme *theme = theme_get(drawing.dark);
    cairo_t *cr = cairo_create(picture->surface);
    picture->transcript = text_transcribe(cr);
    color_set(cr, theme->background);
    cairo_paint(cr);
    drawing.draw(cr, theme, drawing.width, drawing.height, drawing.data);
    g_assert_cmpint(cairo_status(cr), ==, CAIRO_STATUS_SUCCESS);
    cairo_destroy(cr);
    cairo_surface_flush(picture->surface);
    g_autofree char *text = text_transcript_string(picture->transcript);
    picture->text = g_strconcat("\n", text, NULL);
    return picture;
}

Picture *picture_new(const char *const *paths, FigureOptions options)
{
    g_autoptr(GPtrArray) runs = open_runs(paths);
    return picture_of_runs(runs, options);
}

void picture_free(Picture *picture)
{
    figure_free(picture->figure);
    cairo_surface_destroy(picture->surface);
    g_array_unref(picture->transcript);
    g_free(picture->text);
    g_free(picture);
}

const Panel *picture_panel(const Picture *picture, unsigned index)
{
    g_assert_cmpuint(index, <, picture->timeline->panels->len);
    return picture->timeline->panels->pdata[index];
}

double picture_x(const Picture *picture, const Panel *panel, double time)
{
    Span view = picture->timeline->viewport.now.time;
    return scale_x((Scale){view.from, view.to, false}, panel->area, time);
}

Color picture_pixel(const Picture *picture, double x, double y)
{
    g_assert_true(box_contains((Box){0, 0, cairo_image_surface_get_width(picture->surface),
                                     cairo_image_surface_get_height(picture->surface)},
                               x, y));
    const unsigned char *row = cairo_image_surface_get_data(picture->surface) +
                               (size_t)y * cairo_image_surface_get_stride(picture->surface);
    uint32_t pixel = ((const uint32_t *)(const void *)row)[(size_t)x] & 0xffffff;
    return (Color)COLOR_HEX(pixel);
}

bool picture_has(const Picture *picture, Box box, Color color)
{
    for (int y = 0; y < box.height; y++) {
        for (int x = 0; x < box.width; x++) {
            Color found = picture_pixel(picture, box.x + x, box.y + y);
            if (fabs(found.red - color.red) + fabs(found.green - color.green) +
                    fabs(found.blue - color.blue) <
                0.04)
                return true;
        }
    }
    return false;
}
