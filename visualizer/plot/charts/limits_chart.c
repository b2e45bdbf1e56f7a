/* limits_chart.c: a kernel's use of each resource, over its stall cycles by reason. */
#include "visualizer/plot/charts/limits_chart.h"

#include <math.h>

#include "logparse/analysis/kernel/utilization.h"
#include "logparse/analysis/source/breakdown.h"
#include "logparse/base/quantity.h"
#include "visualizer/plot/charts/chart.h"

enum { MAX_BARS = 5, LABEL_ROOM = 170, PART_HEIGHT = LIMITS_CHART_HEIGHT / 2 };

static int busiest_first(const void *left, const void *right)
{
    double a = ((const Part *)left)->share_pct, b = ((const Part *)right)->share_pct;
    return (a < b) - (a > b);
}

static GArray *used_resources(const KernelStats *stats)
{
    GArray *parts = g_array_new(false, false, sizeof(Part));
    for (UnitId unit = 0; unit < UNIT_COUNT; unit++) {
        Utilization use = utilization_of(stats, unit);
        Part part = {.value = NAN, .share_pct = use.peak_pct};
        g_strlcpy(part.label, use.name + (g_str_has_prefix(use.name, "the ") ? 4 : 0),
                  sizeof part.label);
        if (use.peak_pct > 0)
            g_array_append_val(parts, part);
    }
    g_array_sort(parts, busiest_first);
    return parts;
}

/* GPGPU-Sim counts no stalls by kernel, but it has the latency of each instruction. */
static GArray *latencies(const KernelStats *stats)
{
    static const char *const kinds[][2] = {
        {"global accesses", "global_latency"},
        {"shared accesses", "shared_latency"},
        {"other instructions", "latency -global_latency -shared_latency"}};
    GArray *parts = g_array_new(false, false, sizeof(Part));
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        Part part = {.value = kernel_stats_sum(stats, kinds[i][1])};
        part.share_pct = 100 * part.value / kernel_stats_get(stats, "latency");
        g_strlcpy(part.label, kinds[i][0], sizeof part.label);
        if (part.value > 0)
            g_array_append_val(parts, part);
    }
    g_array_sort(parts, busiest_first);
    return parts;
}

/* Draws one half of the chart, and frees `parts`. */
static void draw_part(cairo_t *cr, const Theme *theme, double width, const char *title,
                      GArray *parts, const char *missing)
{
    chart_draw_title(cr, theme, width, 0, title);
    if (parts->len == 0)
        chart_draw_notice(cr, theme, width, PART_HEIGHT, missing);
    g_array_set_size(parts, MIN(parts->len, MAX_BARS));
    chart_draw_shares(cr, theme, width, PART_HEIGHT, fmin(LABEL_ROOM, width / 2), parts);
    g_array_unref(parts);
}

void limits_chart_draw(cairo_t *cr, const Theme *theme, double width, const KernelStats *stats)
{
    const char *untimed = kernel_stats_is_functional(stats) ? "It ran without timing." : NULL;
    draw_part(cr, theme, width, "Use of each resource's peak", used_resources(stats),
              untimed ? untimed : "The run's files do not hold the GPU's peak rates.");
    cairo_save(cr);
    cairo_translate(cr, 0, PART_HEIGHT);
    bool by_latency = stats->run->kind == RUN_GPGPUSIM;
    draw_part(cr, theme, width,
              by_latency ? "Its instructions' latency" : "What its warps wait for",
              by_latency ? latencies(stats) : breakdown_counted_stalls(stats->counters),
              untimed      ? untimed
              : by_latency ? "That needs its statistics by line, and their PTX."
                           : "The run has no stall reasons by kernel.");
    cairo_restore(cr);
}
