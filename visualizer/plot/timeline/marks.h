/* marks.h: a panel's data as lines, stacks, heat or dots, in a time that follows its width and not
 * the run's length.
 *
 * Where a pixel covers many samples their peak stays in sight: a line is the mean within a band
 * from least to greatest, a stack has its highest total behind it, and a heat map takes the
 * greatest.
 */
#pragma once

#include "visualizer/plot/timeline/panel.h"

void marks_draw(cairo_t *cr, const Theme *theme, const Panel *panel, Span time);
