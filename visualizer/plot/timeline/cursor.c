/* cursor.c: draws the cursor: a vertical line, a label with each panel's value, and a tooltip. */
#include <math.h>

#include "logparse/base/names.h"
#include "logparse/base/quantity.h"
#include "logparse/series/extent.h"
#include "visualizer/plot/timeline/pointer.h"

enum { PADDING = 8, LINE_HEIGHT = 17, OFFSET = 14, MAX_LINES = 14, WIDEST_TEXT = 420 };

typedef struct tooltip_line {
    char *label, *value; /* the value may be NULL */
    bool has_swatch;
    Color swatch;
} TooltipLine;

static void tooltip_line_clear(void *data)
{
    TooltipLine *line = data;
    g_free(line->label);
    g_free(line->value);
}

/* Takes ownership of both strings. The first line is the tooltip's title. */
static TooltipLine *add_line(GArray *tooltip, char *label, char *value)
{
    TooltipLine line = {.label = label, .value = value};
    g_array_append_val(tooltip, line);
    return &g_array_index(tooltip, TooltipLine, tooltip->len - 1);
}

static void add_number(GArray *tooltip, const char *label, double number)
{
    if (isfinite(number))
        add_line(tooltip, g_strdup(label), g_strdup(quantity_exact(number).text));
}

/* ---- Values */

/* The samples under the pixel at the cursor; first == end in a gap. */
typedef struct samples {
    size_t first, end;
} Samples;

static Samples samples_at(const Timeline *timeline, const Trace *trace, double time)
{
    double next = time + span_width(timeline->viewport.now.time) / timeline->area_width;
    size_t first = axis_sample_at(trace->axis, time), end = axis_sample_at(trace->axis, next);
    bool inside = first < trace->axis->samples && trace->axis->start[first] < next;
    return (Samples){first, MAX(end, first + inside)};
}

static double mean_of(Extent values)
{
    return values.count ? values.sum / values.count : NAN;
}

static char *value_text(Extent values)
{
    if (values.count < 2 || values.min == values.max)
        return g_strdup(quantity_exact(mean_of(values)).text);
    return g_strdup_printf("%s  (%s to %s)", quantity_exact(mean_of(values)).text,
                           quantity_short(values.min).text, quantity_short(values.max).text);
}

static Extent row_values(const Series *series, size_t row, Samples samples)
{
    return series_extent(series, row, samples.first, samples.end);
}

/* The sum of the rows' means. */
static double total_at(const Series *series, Samples samples)
{
    double total = NAN;
    for (size_t row = 0; row < series->row_count; row++) {
        double mean = mean_of(row_values(series, row, samples));
        if (!isnan(mean))
            total = isnan(total) ? mean : total + mean;
    }
    return total;
}

static char *value_label_text(const Timeline *timeline, const Panel *panel, double time)
{
    GString *text = g_string_new(NULL);
    for (unsigned i = 0; i < panel->traces->len; i++) {
        const Trace *trace = panel_trace(panel, i);
        const Series *series = trace->track->series;
        Samples samples = samples_at(timeline, trace, time);
        bool summed = panel_kind(panel) == PLOT_STACKED || series->shape == SHAPE_CFLOG;
        if (summed || series->row_count > 4) {
            double total = total_at(series, samples);
            g_string_append_printf(text, "%s%s %s", text->len ? " · " : "",
                                   summed ? "total" : "mean",
                                   quantity_short(summed ? total : total / series->row_count).text);
            continue;
        }
        for (size_t row = 0; row < series->row_count; row++)
            g_string_append_printf(text, "%s%s", text->len ? " · " : "",
                                   quantity_short(mean_of(row_values(series, row, samples))).text);
    }
    return g_string_free(text, FALSE);
}

static void describe_row(GArray *tooltip, const Theme *theme, const Panel *panel,
                         const Trace *trace, size_t row, Samples samples)
{
    Extent values = row_values(trace->track->series, row, samples);
    char *name = panel_row_name(panel, trace, row);
    if (!*name) {
        g_free(name);
        name = g_strdup("Value");
    }
    TooltipLine *line = add_line(tooltip, name, value_text(values));
    line->has_swatch = !panel_maps_rows(panel);
    line->swatch = panel_color(panel, theme, trace, row);
}

/* For a panel with too many rows to list: the row whose line is nearest the pointer, or whose layer
 * of the stack is under it. */
static size_t row_under(const Panel *panel, const Series *series, Samples samples, double y)
{
    double pointed = scale_value(panel->scale, 1 - (y - panel->area.y) / panel->area.height);
    double nearest = INFINITY, pile = 0;
    size_t found = 0;
    for (size_t row = 0; row < series->row_count; row++) {
        double value = mean_of(row_values(series, row, samples)), distance = fabs(value - pointed);
        if (panel_kind(panel) == PLOT_STACKED) {
            /* Only layers on the pointer's side of zero count. NAN fails this test too. */
            if (!(value * pointed > 0))
                continue;
            pile += fabs(value);
            distance = fmax(fabs(pointed) - pile, 0);
        }
        if (distance < nearest) {
            nearest = distance;
            found = row;
        }
    }
    return found;
}

static void describe_place(GArray *tooltip, const Profile *profile, Place place)
{
    const GPtrArray *text = profile_text(profile, place.file);
    if (text && place.line >= 1 && place.line <= text->len)
        add_line(tooltip,
                 g_strdelimit(g_strstrip(g_strdup(text->pdata[place.line - 1])), "\t", ' '), NULL);
    Place source = g_strcmp0(place.file, profile_main_ptx(profile)) == 0
                       ? profile_source_of(profile, place.line)
                       : (Place){0};
    if (source.file)
        add_line(tooltip, g_strdup("From"), place_label(source));
    add_line(tooltip, g_strdup("Click to go to the line"), NULL);
}

static void describe_trace(GArray *tooltip, const Theme *theme, const Timeline *timeline,
                           const Hit *hit, const Trace *trace)
{
    const Panel *panel = hit->panel;
    const Series *series = trace->track->series;
    Samples samples = samples_at(timeline, trace, hit->time);
    bool stacked = panel_kind(panel) == PLOT_STACKED;
    if (panel_maps_rows(panel)) {
        describe_row(tooltip, theme, panel, trace, panel_row_at(panel, hit->y), samples);
    } else if (panel_is_crowded(panel)) {
        describe_row(tooltip, theme, panel, trace, row_under(panel, series, samples, hit->y),
                     samples);
    } else {
        /* List a stack's layers in the order in which they appear, from the top. */
        for (size_t i = 0; i < series->row_count && tooltip->len < MAX_LINES; i++) {
            size_t row = stacked ? series->row_count - 1 - i : i;
            if (!stacked || row_values(series, row, samples).sum != 0)
                describe_row(tooltip, theme, panel, trace, row, samples);
        }
    }
    if (stacked)
        add_number(tooltip, "Total", total_at(series, samples));
}

static void describe_panel(GArray *tooltip, const Theme *theme, const Timeline *timeline,
                           const Hit *hit)
{
    const Panel *panel = hit->panel;
    add_line(tooltip, g_strdup(panel_title(panel)), g_strdup(panel_unit(panel)));
    for (unsigned i = 0; i < panel->traces->len; i++)
        describe_trace(tooltip, theme, timeline, hit, panel_trace(panel, i));
    if (hit->place.file)
        describe_place(tooltip, hit->run->dataset->profile, hit->place);
}

static void add_dimensions(GArray *tooltip, const char *label, const unsigned size[3])
{
    if (size[0] > 0)
        add_line(tooltip, g_strdup(label),
                 g_strdup_printf("%u × %u × %u", size[0], size[1], size[2]));
}

static void describe_block(GArray *tooltip, const Run *run, const LaneBlock *block)
{
    const Launch *launch = block->launch;
    add_line(tooltip, kernel_brief(block->name), NULL);
    if (!launch) {
        add_number(tooltip, "Bytes", block->copy->bytes);
        add_number(tooltip, "Start cycle", block->copy->start_cycle);
        add_number(tooltip, "Cycles", block->copy->cycles);
        return;
    }
    add_line(tooltip, g_strdup("Launch"), g_strdup_printf("%u", block->launch_index));
    add_number(tooltip, "Start cycle", launch->start_cycle);
    if (launch->timed)
        add_number(tooltip, run->approximate_cycles ? "Cycles, about" : "Cycles", launch->cycles);
    else
        add_line(tooltip, g_strdup("Ran functionally, without timing"), NULL);
    add_dimensions(tooltip, "Grid", launch->grid);
    add_dimensions(tooltip, "Block", launch->block);
    add_number(tooltip, "Warp instructions", counters_get(launch->counters, "warp_instructions"));
}

/* ---- Drawing */

static void draw_label_background(cairo_t *cr, const Theme *theme, Box box, double radius)
{
    box_rounded_path(
        cr, (Box){round(box.x) + 0.5, round(box.y) + 0.5, round(box.width), round(box.height)},
        radius);
    color_set_alpha(cr, theme->dark ? theme->panel : theme->background, 0.96);
    cairo_fill_preserve(cr);
    color_set(cr, theme->axis);
    cairo_set_line_width(cr, 1);
    cairo_stroke(cr);
}

static void draw_tooltip(cairo_t *cr, const Theme *theme, const Timeline *timeline, const Hit *hit,
                         const GArray *tooltip)
{
    enum { SWATCH_ROOM = 14 };
    TextStyle label = {.color = theme->text, .valign = TEXT_MIDDLE, .max_width = WIDEST_TEXT};
    TextStyle value = label;
    value.align = TEXT_END;
    double width = 0;
    for (unsigned i = 0; i < tooltip->len; i++) {
        const TooltipLine *line = &g_array_index(tooltip, TooltipLine, i);
        label.bold = i == 0;
        width =
            fmax(width,
                 line->has_swatch * SWATCH_ROOM + text_measure(cr, label, line->label).width +
                     (line->value ? 2 * PADDING + text_measure(cr, value, line->value).width : 0));
    }
    Box box = {hit->x + OFFSET, hit->y + OFFSET, width + 2 * PADDING,
               tooltip->len * LINE_HEIGHT + PADDING};
    if (box.x + box.width > timeline->width)
        box.x = fmax(hit->x - OFFSET - box.width, 0);
    box.y = fmax(fmin(box.y, timeline->window.y + timeline->window.height - box.height - 2), 0);
    draw_label_background(cr, theme, box, 5);

    for (unsigned i = 0; i < tooltip->len; i++) {
        const TooltipLine *line = &g_array_index(tooltip, TooltipLine, i);
        double x = round(box.x) + PADDING,
               y = round(box.y + PADDING / 2.0 + (i + 0.5) * LINE_HEIGHT);
        if (line->has_swatch)
            box_fill(cr, (Box){x, y - 4, 9, 9}, line->swatch);
        label.bold = i == 0;
        label.color = i == 0 ? theme->text : theme->muted;
        value.color = i == 0 ? theme->muted : theme->text;
        text_draw(cr, x + line->has_swatch * SWATCH_ROOM, y, label, line->label);
        if (line->value)
            text_draw(cr, x + width, y, value, line->value);
    }
}

/* Draws a label beside `x`, or centred on it, and keeps it within the column. */
static void draw_value_label(cairo_t *cr, const Theme *theme, Box column, double x, double y,
                             bool centred, const char *text)
{
    TextStyle style = {.color = theme->text, .size = TEXT_SIZE - 1, .valign = TEXT_MIDDLE};
    double width = text_measure(cr, style, text).width + PADDING, right = column.x + column.width;
    double left = centred                 ? fmin(x - width / 2, right - width)
                  : x + 4 + width > right ? x - 4 - width
                                          : x + 4;
    draw_label_background(cr, theme, (Box){left, y, width, LINE_HEIGHT}, 3);
    text_draw(cr, left + PADDING / 2.0 + 0.5, y + LINE_HEIGHT / 2.0, style, text);
}

static void draw_line_and_labels(cairo_t *cr, const Theme *theme, const Timeline *timeline,
                                 const Hit *hit, unsigned index)
{
    Box column = timeline_column(timeline, index), window = timeline->window;
    double x = floor(hit->x - hit->column.x + column.x);
    color_set_alpha(cr, theme->text, 0.7);
    cairo_rectangle(cr, x, column.y, 1, column.height);
    cairo_fill(cr);
    draw_value_label(cr, theme, column, x, column.y + column.height + 3, true,
                     quantity_exact(round(hit->time)).text);

    for (unsigned i = 0; i < timeline->panels->len; i++) {
        const Panel *panel = timeline->panels->pdata[i];
        double y = panel->area.y + 2;
        if (panel->column != index || panel->traces->len == 0 || panel == hit->panel ||
            y < window.y || y + LINE_HEIGHT > window.y + window.height)
            continue;
        g_autofree char *text = value_label_text(timeline, panel, hit->time);
        draw_value_label(cr, theme, column, x, y, false, text);
    }
}

void timeline_draw_cursor(cairo_t *cr, const Theme *theme, const Timeline *timeline, const Hit *hit)
{
    if (hit->zone == ZONE_NONE || hit->zone == ZONE_FRAME)
        return;
    for (unsigned column = 0; column < timeline->columns; column++)
        draw_line_and_labels(cr, theme, timeline, hit, column);

    g_autoptr(GArray) tooltip = g_array_new(FALSE, FALSE, sizeof(TooltipLine));
    g_array_set_clear_func(tooltip, tooltip_line_clear);
    if (hit->block)
        describe_block(tooltip, hit->run->dataset->run, hit->block);
    else if (hit->zone == ZONE_DATA && hit->panel->traces->len > 0)
        describe_panel(tooltip, theme, timeline, hit);
    if (tooltip->len > 0)
        draw_tooltip(cr, theme, timeline, hit, tooltip);
}
