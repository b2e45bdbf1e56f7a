/* breakdown_charts.c: the warp-occupancy histogram and the stall reasons of a line. */
#include <math.h>

#include "logparse/base/quantity.h"
#include "visualizer/plot/charts/chart.h"
#include "visualizer/plot/charts/line_charts.h"
#include "visualizer/plot/draw/ruler.h"

enum { RIGHT_ROOM = 16 };

static void draw_row_title(cairo_t *cr, const Theme *theme, double width, const char *what,
                           const LineRow *row)
{
    g_autofree char *place = row ? place_label(row->place) : g_strdup("all lines");
    g_autofree char *title = g_strdup_printf("%s: %s", what, place);
    chart_draw_title(cr, theme, width, 0, title);
}

static char *why_no_lanes(const LineTable *table, const LineRow *row)
{
    if (line_table_column(table, "lanes_1_4") >= 0)
        return g_strdup("No machine instruction was issued here.");
    double mean = line_table_value(table, row, "active_lanes");
    g_autofree char *known =
        mean > 0 ? g_strdup_printf(" Memory accesses here have %s of 32 lanes active on average.",
                                   quantity_count(mean).text)
                 : NULL;
    return g_strconcat("These statistics have no histogram by line.", known, NULL);
}

void lanes_chart_draw(cairo_t *cr, const Theme *theme, double width, double height,
                      const LineTable *table, const LineRow *row)
{
    draw_row_title(cr, theme, width, "Warp occupancy", row);
    g_autoptr(GArray) parts = breakdown_lanes(table, row);
    if (parts->len == 0) {
        g_autofree char *notice = why_no_lanes(table, row);
        chart_draw_notice(cr, theme, width, height, notice);
        return;
    }
    Box area = {RULER_LEFT_ROOM, CHART_TITLE_ROOM + 12, width - RULER_LEFT_ROOM - RIGHT_ROOM,
                height - CHART_TITLE_ROOM - 12 - RULER_BOTTOM_ROOM};
    Scale values = {0};
    for (unsigned i = 0; i < parts->len; i++)
        values.high = fmax(values.high, g_array_index(parts, Part, i).value);
    values = scale_rounded(values);
    ruler_draw_left(
        cr, theme, area,
        &(Ruler){.scale = values, .title = "instructions", .grid = true, .integer_ticks = true});

    double step = area.width / parts->len, bottom = area.y + area.height;
    TextStyle below = {
        .color = theme->muted, .size = fmin(CHART_SMALL_TEXT, step / 3.6), .align = TEXT_MIDDLE};
    TextStyle above = {
        .color = theme->text, .size = below.size, .align = TEXT_MIDDLE, .valign = TEXT_END};
    for (unsigned i = 0; i < parts->len; i++) {
        const Part *part = &g_array_index(parts, Part, i);
        double x = area.x + (i + 0.5) * step, top = scale_y(values, area, part->value);
        box_fill(cr, (Box){x - 0.4 * step, top, 0.8 * step, bottom - top}, theme_series(theme, 0));
        if (part->value > 0)
            text_draw(cr, x, top - 1, above, quantity_percent(part->share_pct).text);
        text_draw(cr, x, bottom + 5, below, part->label);
    }
    text_draw(cr, area.x + area.width / 2, bottom + 22,
              (TextStyle){.color = theme->muted, .align = TEXT_MIDDLE}, "Active lanes");
}

void stalls_chart_draw(cairo_t *cr, const Theme *theme, double width, double height,
                       const LineTable *table, const LineRow *row)
{
    enum { LABEL_ROOM = 120 };
    draw_row_title(cr, theme, width, "Stall cycles", row);
    g_autoptr(GArray) parts = breakdown_stalls(table, row);
    if (parts->len == 0)
        chart_draw_notice(cr, theme, width, height,
                          line_table_column(table, "stall_cycles") >= 0
                              ? "No warp stalled here."
                              : "These statistics have no stall reasons by line.");
    chart_draw_shares(cr, theme, width, height, LABEL_ROOM, parts);
}
