/* viewport.c: zooming, panning and their history. */
#include "visualizer/plot/timeline/viewport.h"

#include <math.h>

/* In cycles, or instructions. */
static const double narrowest = 10;

static View whole(double length)
{
    return (View){{0, length}, NO_PLOT, {0, 1}};
}

void viewport_init(Viewport *viewport)
{
    viewport->earlier = g_array_new(FALSE, FALSE, sizeof(View));
    viewport->later = g_array_new(FALSE, FALSE, sizeof(View));
    viewport_reset(viewport, 0);
}

void viewport_clear(Viewport *viewport)
{
    g_array_unref(viewport->earlier);
    g_array_unref(viewport->later);
}

static Span confined(const Viewport *viewport, Span time)
{
    double width = fmin(fmax(span_width(time), narrowest), viewport->length);
    double from = fmax(fmin(time.from, viewport->length - width), 0);
    return (Span){from, from + width};
}

void viewport_reset(Viewport *viewport, double length)
{
    viewport->length = fmax(length, narrowest);
    viewport->now = whole(viewport->length);
    viewport->last_move = MOVE_JUMP;
    g_array_set_size(viewport->earlier, 0);
    g_array_set_size(viewport->later, 0);
}

void viewport_set_length(Viewport *viewport, double length)
{
    length = fmax(length, narrowest);
    Span time = viewport->now.time;
    if (time.to >= viewport->length - 0.5)
        time = (Span){time.from > 0 ? length - span_width(time) : 0, length};
    viewport->length = length;
    viewport->now.time = confined(viewport, time);
}

static void go(Viewport *viewport, View view, Move move)
{
    View now = viewport->now;
    view.time = confined(viewport, view.time);
    if (view.time.from == now.time.from && view.time.to == now.time.to && view.plot == now.plot &&
        span_width(view.upright) == span_width(now.upright))
        return;
    if (move == MOVE_JUMP || move != viewport->last_move)
        g_array_append_val(viewport->earlier, now);
    g_array_set_size(viewport->later, 0);
    viewport->now = view;
    viewport->last_move = move;
}

static void go_in_time(Viewport *viewport, Span time, Move move)
{
    View view = viewport->now;
    view.time = time;
    go(viewport, view, move);
}

void viewport_show(Viewport *viewport, Span time)
{
    go_in_time(viewport, span_between(fmax(time.from, 0), fmin(time.to, viewport->length)),
               MOVE_JUMP);
}

void viewport_show_box(Viewport *viewport, Span time, int plot, Span upright)
{
    Span shown = plot == viewport->now.plot ? viewport->now.upright : (Span){0, 1};
    go(viewport, (View){time, plot, {span_at(shown, upright.from), span_at(shown, upright.to)}},
       MOVE_JUMP);
}

void viewport_home(Viewport *viewport)
{
    go(viewport, whole(viewport->length), MOVE_JUMP);
}

void viewport_zoom(Viewport *viewport, double factor, double fixed)
{
    Span time = viewport->now.time;
    factor = fmin(factor, span_width(time) / narrowest);
    go_in_time(viewport,
               (Span){fixed - (fixed - time.from) / factor, fixed + (time.to - fixed) / factor},
               MOVE_ZOOM);
}

void viewport_pan(Viewport *viewport, double share)
{
    Span time = viewport->now.time;
    go_in_time(viewport, (Span){span_at(time, share), span_at(time, 1 + share)}, MOVE_PAN);
}

static void retrace(Viewport *viewport, GArray *from, GArray *to)
{
    if (from->len == 0)
        return;
    g_array_append_val(to, viewport->now);
    viewport->now = g_array_index(from, View, from->len - 1);
    viewport->now.time = confined(viewport, viewport->now.time);
    viewport->last_move = MOVE_JUMP;
    g_array_set_size(from, from->len - 1);
}

void viewport_back(Viewport *viewport)
{
    retrace(viewport, viewport->earlier, viewport->later);
}

void viewport_forward(Viewport *viewport)
{
    retrace(viewport, viewport->later, viewport->earlier);
}
