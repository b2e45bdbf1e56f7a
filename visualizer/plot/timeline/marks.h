/* marks.h: draws a panel's data as lines, stacks, a heat map or dots. The cost depends on the
 * panel's width, not on the run's length.
 *
 * Where one pixel covers many samples, their peak stays visible. A line shows the mean, in a band
 * from the minimum to the maximum. A stack has its highest total behind it, and a heat map shows
 * the maximum.
 */
#pragma once

#include "visualizer/plot/timeline/panel.h"

void marks_draw(cairo_t *cr, const Theme *theme, const Panel *panel, Span time);
