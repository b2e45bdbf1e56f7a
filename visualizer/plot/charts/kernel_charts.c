/* kernel_charts.c: the charts of a kernel as Drawings. */
#include "visualizer/plot/charts/kernel_charts.h"

#include "visualizer/plot/charts/limits_chart.h"
#include "visualizer/plot/charts/memory_chart.h"
#include "visualizer/plot/charts/roofline_chart.h"

static void draw_limits(cairo_t *cr, const Theme *theme, double width, double height G_GNUC_UNUSED,
                        void *data)
{
    const ChartedKernel *kernel = data;
    if (kernel->stats)
        limits_chart_draw(cr, theme, width, kernel->stats);
}

static void draw_memory(cairo_t *cr, const Theme *theme, double width, double height, void *data)
{
    const ChartedKernel *kernel = data;
    if (kernel->stats)
        memory_chart_draw(cr, theme, width, height, kernel->stats);
}

static void draw_roofline(cairo_t *cr, const Theme *theme, double width, double height, void *data)
{
    const ChartedKernel *kernel = data;
    if (kernel->stats)
        roofline_draw(cr, theme, width, height, kernel->all,
                      kernel->stats->whole ? NULL : kernel->stats);
}

Drawing kernel_chart_drawing(KernelChart chart, ChartedKernel *kernel)
{
    static const Drawing drawings[] = {
        [CHART_LIMITS] = {draw_limits, NULL, LIMITS_CHART_WIDTH, LIMITS_CHART_HEIGHT, false},
        [CHART_MEMORY] = {draw_memory, NULL, MEMORY_CHART_WIDTH, MEMORY_CHART_HEIGHT, false},
        [CHART_ROOFLINE] = {draw_roofline, NULL, ROOFLINE_WIDTH, ROOFLINE_HEIGHT, false},
    };
    Drawing drawing = drawings[chart];
    drawing.data = kernel;
    return drawing;
}
