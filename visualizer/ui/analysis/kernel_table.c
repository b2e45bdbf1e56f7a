/* kernel_table.c: the columns and rows of the Kernels page's table. */
#include "visualizer/ui/analysis/kernel_table.h"

#include <math.h>

#include "logparse/base/quantity.h"
#include "visualizer/ui/widgets/table.h"

/* As a scale, this divides by the number of SMs. */
#define PER_SM 0

/* The columns after the cycles, where the run has them: a counter, or `scale` times a ratio. */
static const struct kernel_figure {
    const char *title, *counter, *divisor;
    double scale;
    Quantity (*format)(double value);
    const char *meaning;
} figures[] = {
    {"Duration (µs)", "duration_ns", NULL, 1e-3, quantity_count, NULL},
    {"Warp instructions", "warp_instructions", NULL, 1, quantity_count, NULL},
    {"IPC/SM", "warp_instructions", "cycles", PER_SM, quantity_count,
     "Warp instructions a cycle, on each SM"},
    {"Occupancy", "occupancy_pct", NULL, 1, quantity_percent,
     "Resident warps, as a share of the most that an SM holds"},
    {"Registers", "registers", NULL, 1, quantity_count, "For each thread"},
    {"L1 load hits", "l1_load_hits", "l1_load_sectors", 100, quantity_percent,
     "Of all sectors loaded, those that bypass L1 included"},
    {"L2 read hits", "l2_read_hits", "l2_read_sectors", 100, quantity_percent,
     "Of the sectors read"},
    {"DRAM read", "dram_read_bytes", NULL, 1, quantity_bytes, NULL},
    {"DRAM written", "dram_write_bytes", NULL, 1, quantity_bytes, NULL},
};

static double figure_value(const struct kernel_figure *figure, const Run *run,
                           const Counters *counters)
{
    if (!counters)
        return NAN;
    double scale = figure->scale == PER_SM ? 1 / run->gpu.sms : figure->scale;
    return scale * counters_get(counters, figure->counter) /
           (figure->divisor ? counters_get(counters, figure->divisor) : 1);
}

static void add_figure_columns(GtkWidget *table, const Run *run)
{
    for (const struct kernel_figure *figure = figures; figure < figures + G_N_ELEMENTS(figures);
         figure++) {
        const CounterInfo *info = run_counter(run, figure->counter);
        if (!isnan(figure_value(figure, run, run->totals)))
            table_add_column(table, CELLS_NUMBER, figure->title,
                             info && !figure->meaning ? info->meaning : figure->meaning);
    }
}

static void add_figures(GtkWidget *table, const Run *run, const Counters *counters)
{
    for (const struct kernel_figure *figure = figures; figure < figures + G_N_ELEMENTS(figures);
         figure++) {
        double value = figure_value(figure, run, counters);
        if (!isnan(figure_value(figure, run, run->totals)))
            table_add_value(table, figure->format(value).text, value);
    }
}

static void add_cycles_column(GtkWidget *table, const Run *run)
{
    table_add_column(table, CELLS_HEAT, run->approximate_cycles ? "Cycles (about)" : "Cycles",
                     run->approximate_cycles ? "Known only to the log's sample interval" : NULL);
}

static void add_cycles(GtkWidget *table, bool functional, double cycles)
{
    if (functional)
        table_add_text(table, "functional");
    else
        table_add_count(table, cycles);
}

static void add_kernel(GtkWidget *table, const KernelStats *stats, bool some_functional)
{
    double share = kernel_stats_time_pct(stats);
    table_add_row(table, stats);
    table_add_text(table, stats->kernel);
    table_add_count(table, stats->launches > 0 ? (double)stats->launches : NAN);
    if (some_functional)
        table_add_count(table, stats->timed);
    add_cycles(table, kernel_stats_is_functional(stats), stats->cycles);
    table_add_value(table, quantity_percent(share).text, share);
    add_figures(table, stats->run, stats->counters);
}

void kernel_table_list_kernels(GtkWidget *table, const GPtrArray *kernels, const KernelStats *whole)
{
    bool some_functional = whole->timed < whole->launches;
    table_add_column(table, CELLS_NAME, "Kernel", NULL);
    table_add_column(table, CELLS_NUMBER, "Launches", NULL);
    if (some_functional)
        table_add_column(table, CELLS_NUMBER, "Timed",
                         "The others ran functionally, and count only if none was timed");
    add_cycles_column(table, whole->run);
    table_add_column(table, CELLS_NUMBER, "Share", "Of the cycles of all kernels");
    add_figure_columns(table, whole->run);
    for (unsigned i = 0; i < kernels->len; i++)
        add_kernel(table, kernels->pdata[i], some_functional);
    /* This row has the run's own findings. */
    if (kernels->len != 1 || whole->launches > 1 || whole->run->copies->len > 0 ||
        !((const KernelStats *)kernels->pdata[0])->lines)
        add_kernel(table, whole, some_functional);
}

static void add_shape(GtkWidget *table, const unsigned size[3])
{
    g_autofree char *text = g_strdup_printf("%u×%u×%u", size[0], size[1], size[2]);
    table_add_text(table, size[0] ? text : quantity_count(NAN).text);
}

void kernel_table_list_launches(GtkWidget *table, const Run *run)
{
    table_add_column(table, CELLS_TEXT, "#", NULL);
    table_add_column(table, CELLS_NAME, "Kernel", NULL);
    add_cycles_column(table, run);
    table_add_column(table, CELLS_NUMBER, "Start cycle", NULL);
    table_add_column(table, CELLS_TEXT, "Grid", NULL);
    table_add_column(table, CELLS_TEXT, "Block", NULL);
    table_add_column(table, CELLS_NUMBER, "Stream", NULL);
    add_figure_columns(table, run);
    for (unsigned i = 0; i < run->launches->len; i++) {
        const Launch *launch = run->launches->pdata[i];
        g_autofree char *number = g_strdup_printf("%u", i);
        table_add_row(table, launch);
        table_add_text(table, number);
        table_add_text(table, launch->kernel);
        add_cycles(table, !launch->timed, launch->cycles);
        table_add_count(table, launch->start_cycle);
        add_shape(table, launch->grid);
        add_shape(table, launch->block);
        table_add_count(table, launch->stream);
        add_figures(table, run, launch->counters);
    }
}
