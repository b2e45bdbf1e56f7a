/* limits_chart.h: a kernel's busiest resources against their peaks, and its commonest stalls. */
#pragma once

#include "logparse/analysis/kernel/kernel_stats.h"
#include "visualizer/plot/draw/theme.h"

/* The chart's preferred size. */
enum { LIMITS_CHART_WIDTH = 420, LIMITS_CHART_HEIGHT = 260 };

void limits_chart_draw(cairo_t *cr, const Theme *theme, double width, const KernelStats *stats);
