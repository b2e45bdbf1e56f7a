/* viewport.h: the part of the time axis on show, and the way back to earlier views. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct span {
    double from, to;
} Span;

enum { NO_PLOT = -1 };

typedef struct view {
    Span time;
    int plot;     /* the one whose y axis is zoomed too, or NO_PLOT */
    Span y_range; /* the part of that axis on show, as shares from its bottom */
} View;

/* Steps of one kind that follow one another are undone together. */
typedef enum view_change { VIEW_JUMP, VIEW_ZOOM, VIEW_PAN } ViewChange;

typedef struct viewport {
    View now;
    double length;                      /* of the time axis, which starts at 0 */
    GArray *back_stack, *forward_stack; /* View */
    ViewChange last_change;
} Viewport;

void viewport_init(Viewport *viewport);
void viewport_clear(Viewport *viewport);

/* A view of the whole stays so, and one that reaches the end moves along with it. */
void viewport_set_length(Viewport *viewport, double length);

/* Shows the whole of a new axis, and forgets the way back. */
void viewport_reset(Viewport *viewport, double length);

/* Each keeps the view within the axis. An end that is NAN stands for the axis's own. */
void viewport_show(Viewport *viewport, Span time);
void viewport_show_box(Viewport *viewport, Span time, int plot, Span y_range);
void viewport_home(Viewport *viewport);

/* Magnifies by `factor`, while `fixed` stays where it is. */
void viewport_zoom(Viewport *viewport, double factor, double fixed);

/* Moves later by this share of the view's width. */
void viewport_pan(Viewport *viewport, double fraction);

void viewport_back(Viewport *viewport);
void viewport_forward(Viewport *viewport);

static inline double span_width(Span span)
{
    return span.to - span.from;
}

/* The point `share` of the way along. */
static inline double span_at(Span span, double fraction)
{
    return span.from + fraction * span_width(span);
}

static inline Span span_between(double a, double b)
{
    return (Span){MIN(a, b), MAX(a, b)};
}
