/* memory_chart.h: a kernel's traffic between the levels of the memory hierarchy. */
#pragma once

#include "logparse/analysis/kernel/kernel_stats.h"
#include "visualizer/plot/draw/theme.h"

/* The chart's preferred size. */
enum { MEMORY_CHART_WIDTH = 890, MEMORY_CHART_HEIGHT = 400 };

void memory_chart_draw(cairo_t *cr, const Theme *theme, double width, double height,
                       const KernelStats *stats);
