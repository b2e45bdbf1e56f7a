/* chart.h: what the charts of kernels and lines share: a title, a notice, and bars. */
#pragma once

#include "visualizer/plot/draw/text.h"

/* The height that a title of the usual size takes. */
enum { CHART_TITLE_ROOM = 34 };

enum { CHART_SMALL_TEXT = 11 };

/* `text_size` may be 0 for the usual. */
void chart_draw_title(cairo_t *cr, const Theme *theme, double width, double text_size,
                      const char *title);

void chart_draw_notice(cairo_t *cr, const Theme *theme, double width, double height,
                       const char *notice);

/* Draws a labelled bar for each Part (breakdown.h) that fits under the title. A full bar is 100%.
 */
void chart_draw_shares(cairo_t *cr, const Theme *theme, double width, double height,
                       double label_room, const GArray *parts);

/* Draws the label next to `dot`, within `area` and clear of the Boxes in `taken`, then adds its box
 * to `taken`. A label that fits nowhere is left out. */
void chart_label_point(cairo_t *cr, TextStyle style, Box area, Box dot, GArray *taken,
                       const char *label);
