/* sweep_chart.c: an axis with a tick at each swept value, and lines or bars over it. */
#include "visualizer/plot/charts/sweep_chart.h"

#include <math.h>

#include "visualizer/plot/charts/chart.h"
#include "visualizer/plot/draw/ruler.h"

enum { MARGIN = 16, INSET = 28, RADIUS = 4, REACH = 9, WIDEST_BAR = 56, MOST_LEGEND_ROWS = 4 };
enum { TICK_LENGTH = 5, SLANT_DEGREES = 35, LONGEST_LABEL = 130, MOST_CURVES = 2000 };

typedef struct frame {
    cairo_t *cr;
    const Theme *theme;
    const SweepChart *chart;
    const Curves *curves;
    unsigned count; /* of the curves that are drawn */
    Box area;
    Scale x, y;
} Frame;

static const Step *step_at(const Frame *frame, unsigned index)
{
    return &g_array_index(frame->curves->steps, Step, index);
}

static const Curve *curve_at(const Frame *frame, unsigned index)
{
    return &g_array_index(frame->curves->curves, Curve, index);
}

/* A suite often has more programs than the theme has colours, so later rounds are shaded. */
static Color color_of(const Frame *frame, unsigned index)
{
    const Theme *theme = frame->theme;
    unsigned turn = index / THEME_SERIES_COLORS % 3;
    return color_mix(theme_series(theme, index), turn == 1 ? theme->text : theme->background,
                     turn ? 0.5 : 0);
}

/* ---- Scales --------------------------------------------------------------------------------- */

static double narrowest_gap(const Frame *frame, Scale scale)
{
    double gap = INFINITY;
    for (unsigned i = 1; i < frame->curves->steps->len; i++)
        gap = fmin(gap, scale_share(scale, step_at(frame, i)->number) -
                            scale_share(scale, step_at(frame, i - 1)->number));
    return gap;
}

static Scale choose_x_scale(const Frame *frame)
{
    unsigned steps = frame->curves->steps->len;
    if (!frame->curves->numeric || steps == 0)
        return (Scale){0, 1, false};
    Scale even = {step_at(frame, 0)->number, step_at(frame, steps - 1)->number, false};
    Scale by_ratio = {even.low, even.high, true};
    bool better = steps > 2 && even.low > 0 &&
                  narrowest_gap(frame, by_ratio) > 1.2 * narrowest_gap(frame, even);
    return better ? by_ratio : even;
}

/* Bars start from 0, and so do lines unless they are ratios, whose interest lies near 1. */
static Scale choose_y_scale(const SweepChart *chart)
{
    const Curves *curves = chart->curves;
    if (chart->logarithmic && isfinite(curves->least_size))
        return scale_rounded((Scale){curves->least_size * 0.99, curves->high, true});
    if (curves->relative && curves->numeric) {
        double room = fmax(curves->high - curves->low, 0.02) * 0.05;
        return scale_rounded((Scale){fmax(curves->low - room, 0), curves->high + room, false});
    }
    return scale_rounded((Scale){fmin(curves->low, 0), fmax(curves->high, 0), false});
}

static double slot_width(const Frame *frame)
{
    return frame->area.width / MAX(frame->curves->steps->len, 1);
}

static double x_of(const Frame *frame, unsigned step)
{
    Box inner = {frame->area.x + INSET, 0, frame->area.width - 2 * INSET, 0};
    if (frame->curves->numeric && frame->x.high > frame->x.low)
        return scale_x(frame->x, inner, step_at(frame, step)->number);
    return frame->area.x + (step + 0.5) * slot_width(frame);
}

/* ---- The bottom axis and the legend --------------------------------------------------------- */

static const char *step_label(const Frame *frame, unsigned step)
{
    return *step_at(frame, step)->text ? step_at(frame, step)->text : "–";
}

/* The height that slanted labels need, or 0 if they fit level. Numbers are thinned out instead. */
static double slant_room(const Frame *frame)
{
    double widest = 0;
    for (unsigned i = 0; !frame->curves->numeric && i < MIN(frame->curves->steps->len, 256); i++)
        widest = fmax(widest, text_measure(frame->cr, (TextStyle){.size = TEXT_SIZE - 1},
                                           step_label(frame, i))
                                  .width);
    return widest + 8 > slot_width(frame)
               ? fmin(widest, LONGEST_LABEL) * sin(SLANT_DEGREES * G_PI / 180)
               : 0;
}

static void draw_steps(const Frame *frame, double slant)
{
    const Theme *theme = frame->theme;
    Box area = frame->area;
    double bottom = area.y + area.height, free_from = -INFINITY;
    TextStyle level = {.color = theme->muted, .size = TEXT_SIZE - 1, .align = TEXT_MIDDLE};
    TextStyle slanted = {.color = theme->muted,
                         .size = level.size,
                         .align = TEXT_END,
                         .valign = TEXT_MIDDLE,
                         .max_width = LONGEST_LABEL,
                         .angle = SLANT_DEGREES};
    for (unsigned i = 0; i < frame->curves->steps->len; i++) {
        double x = round(x_of(frame, i));
        if (x < free_from)
            continue;
        double reach = slant ? level.size * 0.7
                             : text_measure(frame->cr, level, step_label(frame, i)).width / 2;
        if (x - reach < free_from)
            continue;
        if (frame->curves->numeric)
            box_fill(frame->cr, (Box){x, area.y, 1, area.height}, theme->grid);
        box_fill(frame->cr, (Box){x, bottom, 1, TICK_LENGTH}, theme->axis);
        text_draw(frame->cr, x, bottom + TICK_LENGTH + (slant ? 6 : 1), slant ? slanted : level,
                  step_label(frame, i));
        free_from = x + reach + 6;
    }
    box_fill(frame->cr, (Box){area.x, bottom, area.width, 1}, theme->axis);
    level.max_width = area.width;
    text_printf(frame->cr, area.x + area.width / 2, bottom + slant + 24, level, "%s%s",
                frame->curves->x_title, frame->x.logarithmic ? ", log scale" : "");
}

/* Draws it along the bottom, and returns the height that it took. */
static double draw_legend(const Frame *frame, double width, double height)
{
    if (!*curve_at(frame, 0)->title)
        return 0;
    g_autofree LegendEntry *entries = g_new(LegendEntry, frame->count);
    for (unsigned i = 0; i < frame->count; i++)
        entries[i] = (LegendEntry){curve_at(frame, i)->title, color_of(frame, i)};
    double row = legend_row_height(0);
    Box room = {RULER_LEFT_ROOM, 0, width - RULER_LEFT_ROOM - MARGIN,
                row * CLAMP(floor(height / 4 / row), 1, MOST_LEGEND_ROWS)};
    cairo_surface_t *nowhere = cairo_recording_surface_create(CAIRO_CONTENT_COLOR, NULL);
    cairo_t *trial = cairo_create(nowhere);
    double used = legend_draw(trial, frame->theme, room, entries, frame->count, 0);
    cairo_destroy(trial);
    cairo_surface_destroy(nowhere);
    room.y = height - used - MARGIN / 2.0;
    return legend_draw(frame->cr, frame->theme, room, entries, frame->count, 0) + MARGIN / 2.0;
}

/* ---- The marks ------------------------------------------------------------------------------ */

static bool is_shown(const Frame *frame, const CurvePoint *point)
{
    return point->value > 0 || !frame->y.logarithmic;
}

static bool is_marked(const Frame *frame, const CurvePoint *point)
{
    return frame->chart->marked && g_hash_table_contains(frame->chart->marked, point->row);
}

static void note_spot(const Frame *frame, Box box, const Curve *curve, const CurvePoint *point)
{
    if (frame->chart->spots)
        g_array_append_vals(frame->chart->spots, &(SweepSpot){box, curve, point}, 1);
}

static void draw_line(const Frame *frame, const Curve *curve, Color color)
{
    cairo_t *cr = frame->cr;
    cairo_new_path(cr);
    for (unsigned i = 0; i < curve->points->len; i++) {
        const CurvePoint *point = &g_array_index(curve->points, CurvePoint, i);
        double y = scale_y(frame->y, frame->area, point->value);
        if (!is_shown(frame, point)) {
            cairo_new_sub_path(cr);
        } else if (point->step == NO_STEP) {
            cairo_move_to(cr, frame->area.x, y);
            cairo_rel_line_to(cr, frame->area.width, 0);
            cairo_new_sub_path(cr);
        } else {
            cairo_line_to(cr, x_of(frame, point->step), y);
        }
    }
    bool level = g_array_index(curve->points, CurvePoint, curve->points->len - 1).step == NO_STEP;
    cairo_set_dash(cr, (double[]){6, 4}, level ? 2 : 0, 0);
    cairo_set_line_width(cr, 1.75);
    color_set(cr, color);
    cairo_stroke(cr);
    cairo_set_dash(cr, NULL, 0, 0);
}

/* Neighbouring curves often coincide, so every other one has rings, which leave the dots seen. */
static void draw_dots(const Frame *frame, unsigned index)
{
    const Curve *curve = curve_at(frame, index);
    cairo_t *cr = frame->cr;
    for (unsigned i = 0; i < curve->points->len; i++) {
        const CurvePoint *point = &g_array_index(curve->points, CurvePoint, i);
        if (!is_shown(frame, point))
            continue;
        double x = point->step == NO_STEP ? frame->area.x + INSET / 2.0 : x_of(frame, point->step);
        double y = scale_y(frame->y, frame->area, point->value);
        color_set(cr, color_of(frame, index));
        cairo_set_line_width(cr, 1.5);
        cairo_new_path(cr);
        cairo_arc(cr, x, y, RADIUS + (index % 2 ? 1 : -0.5), 0, 2 * G_PI);
        (index % 2 ? cairo_stroke : cairo_fill)(cr);
        if (is_marked(frame, point)) {
            cairo_arc(cr, x, y, REACH, 0, 2 * G_PI);
            color_set(cr, frame->theme->text);
            cairo_stroke(cr);
        }
        note_spot(frame, (Box){x - REACH, y - REACH, 2 * REACH, 2 * REACH}, curve, point);
    }
}

static void draw_bars(const Frame *frame, unsigned index)
{
    const Curve *curve = curve_at(frame, index);
    double width = fmin(slot_width(frame) * 0.8 / frame->count, WIDEST_BAR);
    double base = scale_y(frame->y, frame->area, frame->y.logarithmic ? frame->y.low : 0);
    for (unsigned i = 0; i < curve->points->len; i++) {
        const CurvePoint *point = &g_array_index(curve->points, CurvePoint, i);
        if (!is_shown(frame, point))
            continue;
        double top = scale_y(frame->y, frame->area, point->value);
        Box bar = {x_of(frame, point->step) + (index - frame->count / 2.0) * width,
                   fmin(top, base - 1), width - (width > 4), fmax(fabs(base - top), 1)};
        box_fill(frame->cr, bar, color_of(frame, index));
        if (is_marked(frame, point)) {
            cairo_rectangle(frame->cr, bar.x + 1, bar.y, bar.width - 2, bar.height);
            cairo_set_line_width(frame->cr, 2);
            color_set(frame->cr, frame->theme->text);
            cairo_stroke(frame->cr);
        }
        note_spot(frame, (Box){bar.x, bar.y - REACH, bar.width, bar.height + REACH}, curve, point);
    }
}

void sweep_chart_draw(cairo_t *cr, const Theme *theme, double width, double height,
                      const SweepChart *chart)
{
    const Curves *curves = chart->curves;
    if (chart->spots)
        g_array_set_size(chart->spots, 0);
    chart_draw_title(cr, theme, width, 0, curves->title);
    if (curves->curves->len == 0 || curves->curves->len > MOST_CURVES) {
        chart_draw_notice(cr, theme, width, height,
                          curves->curves->len ? "There are too many curves: choose fewer runs."
                          : curves->relative  ? "No run has a value above 0 to be relative to."
                                              : "No finished run has this metric.");
        return;
    }
    Frame frame = {cr, theme, chart, curves, curves->curves->len, .y = choose_y_scale(chart)};
    frame.x = choose_x_scale(&frame);
    frame.area = (Box){RULER_LEFT_ROOM, CHART_TITLE_ROOM, width - RULER_LEFT_ROOM - MARGIN, 0};
    double slant = slant_room(&frame), legend = draw_legend(&frame, width, height);
    frame.area.height = fmax(height - CHART_TITLE_ROOM - RULER_BOTTOM_ROOM - slant - legend - 4, 1);
    ruler_draw_left(cr, theme, frame.area,
                    &(Ruler){.scale = frame.y, .title = curves->y_title, .grid = true});
    draw_steps(&frame, slant);
    for (unsigned i = 0; curves->numeric && i < frame.count; i++)
        draw_line(&frame, curve_at(&frame, i), color_of(&frame, i));
    for (unsigned i = 0; i < frame.count; i++)
        (curves->numeric ? draw_dots : draw_bars)(&frame, i);
}

const SweepSpot *sweep_chart_spot_at(const SweepChart *chart, double x, double y)
{
    const SweepSpot *nearest = NULL;
    double least = INFINITY;
    for (unsigned i = 0; chart->spots && i < chart->spots->len; i++) {
        const SweepSpot *spot = &g_array_index(chart->spots, SweepSpot, i);
        Box box = spot->box;
        double distance = hypot(box.x + box.width / 2 - x, box.y + box.height / 2 - y);
        if (box_contains(box, x, y) && distance < least) {
            least = distance;
            nearest = spot;
        }
    }
    return nearest;
}
