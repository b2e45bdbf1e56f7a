/* nsight.c: from Nsight Compute's metrics to launches, counters and the GPU's peaks. */
#include "logparse/read/nsight.h"

#include <math.h>

#include "logparse/base/input.h"
#include "logparse/base/text.h"
#include "logparse/model/run_builder.h"
#include "logparse/read/nsight_table.h"
#include "logparse/series/derived.h"
#include "logparse/series/expression.h"

enum {
    SNIFF_BYTES = 1 << 19, /* the program's own output may come before the header */
    SCHEDULERS_PER_SM = 4, /* on every GPU that Nsight Compute supports */
};

typedef enum row_kind { ROW_FACT, ROW_COUNTER, ROW_PEAK, ROW_LABEL } RowKind;

static const struct {
    RowKind kind;
    DerivedMetric metric;
} ROWS[] = {
#define FACT(fact, how) {ROW_FACT, {.name = fact, .formulas = how}},
#define COUNTER(...) {ROW_COUNTER, {__VA_ARGS__}},
#define PEAK(peak, how) {ROW_PEAK, {.name = peak, .formulas = how}},
#define LABEL(label, metric) {ROW_LABEL, {.name = label, .formulas = metric}},
#include "logparse/read/nsight.def"
};

static const struct {
    const char *limit, *metric;
} OCCUPANCY_LIMITS[] = {
    {"warps", "launch__occupancy_limit_warps"},
    {"registers", "launch__occupancy_limit_registers"},
    {"shared memory", "launch__occupancy_limit_shared_mem"},
    {"blocks", "launch__occupancy_limit_blocks"},
};

bool nsight_recognize(const char *path)
{
    g_autofree char *start = input_read_start(path, SNIFF_BYTES);
    return start && (strcasestr(start, "Kernel Name") || strstr(start, "==PROF== "));
}

static Series *request_metric(const char *name, const void *table, GError **error)
{
    (void)error;
    nsight_table_request((NsightTable *)table, name, name);
    return expression_constant(0, 0);
}

/* Tells the table which metrics to read, by evaluating every formula with a look-up that only
 * notes the names. */
static void request_metrics(NsightTable *table)
{
    ExpressionScope scope = {.look_up = request_metric, .data = table};
    for (size_t i = 0; i < G_N_ELEMENTS(ROWS); i++) {
        g_auto(GStrv) formulas = g_strsplit(ROWS[i].metric.formulas, ";", -1);
        for (char **formula = formulas; *formula; formula++)
            series_free(expression_evaluate(*formula, &scope, NULL));
        if (ROWS[i].kind == ROW_LABEL)
            nsight_table_request(table, ROWS[i].metric.name, ROWS[i].metric.formulas);
    }
}

/* Formulas are computed on series that have a value for each launch. */
typedef struct nsight_export {
    Run *run;
    const NsightTable *table;
} NsightExport;

static Series *look_up(const char *name, const void *data, GError **error)
{
    (void)error;
    const NsightExport *input = data;
    const GArray *values = nsight_table_values(input->table, name);
    if (!values)
        return NULL;
    Series *series = expression_constant(input->run->launches->len, NAN);
    for (unsigned launch = 0; launch < values->len; launch++)
        column_set(&series->rows[0].values, launch, g_array_index(values, double, launch));
    return series;
}

static Series *compute(const NsightExport *input, const char *formulas)
{
    ExpressionScope scope = {
        .samples = input->run->launches->len, .look_up = look_up, .data = input};
    return expression_first_of(formulas, &scope);
}

/* The value for the first launch that has one. The GPU's figures vary a little between launches,
 * as its clocks do. */
static double first_value(const NsightExport *input, const char *formulas)
{
    g_autoptr(Series) series = compute(input, formulas);
    for (size_t launch = 0; series && launch < series->samples; launch++)
        if (!isnan(series_value(series, 0, launch)))
            return series_value(series, 0, launch);
    return NAN;
}

static bool add_to_launches(const NsightExport *input, const DerivedMetric *row)
{
    g_autoptr(Series) series = compute(input, row->formulas);
    for (size_t i = 0; series && i < series->samples; i++) {
        double value = series_value(series, 0, i);
        counters_set(((Launch *)input->run->launches->pdata[i])->counters, row->name,
                     g_str_has_suffix(row->name, "_pct") ? value : round(value));
    }
    return series != NULL;
}

/* Each of these metrics is the number of blocks that one resource has room for. The least is the
 * limit. */
static void find_occupancy_limits(const NsightExport *input)
{
    for (size_t i = 0; i < G_N_ELEMENTS(OCCUPANCY_LIMITS); i++) {
        const GArray *limits = nsight_table_values(input->table, OCCUPANCY_LIMITS[i].metric);
        for (unsigned index = 0; limits && index < limits->len; index++) {
            Launch *launch = input->run->launches->pdata[index];
            double blocks = g_array_index(limits, double, index);
            if (isnan(blocks) || blocks >= counters_get(launch->counters, "blocks_per_sm"))
                continue;
            counters_set(launch->counters, "blocks_per_sm", blocks);
            set_text(&launch->occupancy_limit, OCCUPANCY_LIMITS[i].limit);
        }
    }
}

static void describe_gpu(const NsightExport *input)
{
    GpuInfo *gpu = &input->run->gpu;
    gpu->sms = first_value(input, "launch__sm_count");
    gpu->clock_mhz = first_value(input, CLOCK("gpc") " / 1e6; device__attribute_clock_rate / 1e3");
    gpu->schedulers_per_sm = SCHEDULERS_PER_SM;
    gpu->warps_per_sm =
        SCHEDULERS_PER_SM * first_value(input, "smsp__warps_active.avg.peak_sustained");
}

/* An export has no start times, so each launch is placed at the end of the one before. */
static void time_launches(Run *run)
{
    double time = 0;
    for (unsigned i = 0; i < run->launches->len; i++) {
        Launch *launch = run->launches->pdata[i];
        double cycles = counters_get(launch->counters, "cycles");
        launch->timed = cycles >= 0;
        launch->start_cycle = time;
        launch->cycles = launch->timed ? cycles : 0;
        time += launch->cycles;
    }
}

bool nsight_read(Run *run, GError **error)
{
    g_autoptr(NsightTable) table = nsight_table_new();
    request_metrics(table);
    if (!nsight_table_read(table, run, error))
        return false;
    if (run->launches->len == 0)
        return logparse_fail(error, LOGPARSE_ERROR_FORMAT, "%s: the export has no launches",
                             run->path);
    NsightExport input = {run, table};
    for (size_t i = 0; i < G_N_ELEMENTS(ROWS); i++) {
        const DerivedMetric *row = &ROWS[i].metric;
        if (ROWS[i].kind == ROW_PEAK)
            counters_set(run->gpu.peak_per_cycle, row->name, first_value(&input, row->formulas));
        else if (ROWS[i].kind != ROW_LABEL && add_to_launches(&input, row) && row->unit)
            run_add_counter(run, row->name, row->unit, row->group, row->meaning);
    }
    find_occupancy_limits(&input);
    describe_gpu(&input);
    time_launches(run);
    run_finish_launches(run);
    run->generation = 1;
    if (!run_counter(run, "l2_read_sectors") && !run_counter(run, "dram_read_bytes"))
        run_warn(run,
                 "%s: the export has no memory counters; 'ncu --set full --page raw --csv' writes "
                 "them",
                 run->path);
    return true;
}
