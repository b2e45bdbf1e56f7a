/* legend.c: swatches and their labels, in rows. */
#include "visualizer/plot/draw/legend.h"

#include <math.h>

static TextStyle legend_style(double text_size)
{
    return (TextStyle){.size = (text_size ? text_size : TEXT_SIZE) - 1, .valign = TEXT_MIDDLE};
}

static double swatch_size(TextStyle style)
{
    return round(style.size * 0.8);
}

double legend_row_height(double text_size)
{
    return round(legend_style(text_size).size * 1.4);
}

double legend_width(cairo_t *cr, const LegendEntry *entries, unsigned count, double text_size)
{
    TextStyle style = legend_style(text_size);
    double width = 0;
    for (unsigned i = 0; i < count; i++)
        width +=
            swatch_size(style) + 4 + text_measure(cr, style, entries[i].label).width + style.size;
    return width;
}

double legend_draw(cairo_t *cr, const Theme *theme, Box room, const LegendEntry *entries,
                   unsigned count, double text_size)
{
    TextStyle style = legend_style(text_size);
    style.color = theme->text;
    double swatch = swatch_size(style), row = legend_row_height(text_size), gap = style.size;
    double more_width = style.size * 5, x = 0, y = 0;
    style.max_width = fmax(room.width - swatch - 4 - (count > 1 ? more_width : 0), 1);
    for (unsigned i = 0; i < count; i++) {
        double width = swatch + 4 + text_measure(cr, style, entries[i].label).width;
        if (x > 0 && x + width > room.width && y + 2 * row <= room.height) {
            x = 0;
            y += row;
        }
        bool last_row = y + 2 * row > room.height;
        double middle = room.y + y + row / 2;
        if (x > 0 && last_row && x + width + (i + 1 < count ? more_width : 0) > room.width) {
            style.color = theme->muted;
            text_printf(cr, room.x + x - gap / 2, middle, style, "+%u more", count - i);
            break;
        }
        box_rounded_path(cr, (Box){round(room.x + x), round(middle - swatch / 2), swatch, swatch},
                         2);
        color_set(cr, entries[i].color);
        cairo_fill(cr);
        text_draw(cr, room.x + x + swatch + 4, middle, style, entries[i].label);
        x += width + gap;
    }
    return count ? y + row : 0;
}
