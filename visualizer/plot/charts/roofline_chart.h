/* roofline_chart.h: kernels' arithmetic intensity and throughput under the GPU's ceilings. */
#pragma once

#include "logparse/analysis/kernel/kernel_stats.h"
#include "visualizer/plot/draw/theme.h"

/* The size at which it reads best. */
enum { ROOFLINE_WIDTH = 520, ROOFLINE_HEIGHT = 400 };

/* Plots every KernelStats of `kernels`, and picks out `chosen`, which may be NULL or not among
 * them. */
void roofline_draw(cairo_t *cr, const Theme *theme, double width, double height,
                   const GPtrArray *kernels, const KernelStats *chosen);
