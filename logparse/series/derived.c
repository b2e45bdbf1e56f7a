/* derived.c: what the names in an expression mean for a run. */
#include "logparse/series/derived.h"

#include <math.h>

#include "logparse/base/names.h"
#include "logparse/base/text.h"
#include "logparse/series/expression.h"

static const DerivedMetric DERIVED_METRICS[] = {
#define DERIVED(...) {__VA_ARGS__},
#include "logparse/series/derived.def"
#undef DERIVED
};

static const struct aerialvision_name {
    DerivedMetric metric; /* with no formulas if there is only a nearest */
    const char *tag, *nearest;
} AERIALVISION_NAMES[] = {
#define SAME(name, tag, unit, meaning, formula) {{name, unit, "", meaning, formula}, tag, NULL},
#define NEAREST(name, nearest) {{name, "", "", "", NULL}, "", nearest},
#include "logparse/series/aerialvision.def"
#undef SAME
#undef NEAREST
};

static bool is_name(const char *text, const char *name)
{
    return g_ascii_strcasecmp(text, name) == 0;
}

static const DerivedMetric *find_derived(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(DERIVED_METRICS); i++)
        if (is_name(name, DERIVED_METRICS[i].name))
            return &DERIVED_METRICS[i];
    return NULL;
}

static const struct aerialvision_name *find_aerialvision_name(const Run *run, const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(AERIALVISION_NAMES) && run->kind == RUN_WARPSIM; i++) {
        const struct aerialvision_name *row = &AERIALVISION_NAMES[i];
        if (*name && (is_name(name, row->metric.name) || is_name(name, row->tag)))
            return row;
    }
    return NULL;
}

/* AerialVision labels the bin of 1 to 4 threads "W1:4", which is "1_4" in our log. */
static Series *compute_as_aerialvision(const Run *run, const DerivedMetric *metric)
{
    Series *series = series_from_formulas(run, metric);
    bool has_lanes = series && g_str_equal(metric->formulas, "active_lanes");
    for (size_t row = 0; has_lanes && row < series->row_count; row++) {
        g_autofree char *ours = series->rows[row].label;
        series->rows[row].label = g_strconcat("W", g_strdelimit(ours, "_", ':'), NULL);
    }
    return series;
}

/* A counter that the log has only as a bin: stall_memory is the bin "memory" of stall_cycles. */
static Series *find_bin(const Run *run, const char *name)
{
    const CounterInfo *counter = run_counter(run, name);
    const char *label = counter ? strchr(name, '_') : NULL;
    g_autofree char *prefix = label ? g_strndup(name, label++ - name) : NULL;
    for (unsigned i = 0; label && i < run->metrics->len; i++) {
        const Metric *metric = run->metrics->pdata[i];
        if (!metric->bins || !strstr(metric->tag, prefix) ||
            !g_strv_contains((const char *const *)metric->bins, label))
            continue;
        Series *bin = expression_row(series_from_metric(run, metric, FORM_PER_SAMPLE), label, NULL);
        if (bin) {
            set_text(&bin->name, name);
            set_text(&bin->meaning, counter->meaning);
        }
        return bin;
    }
    return NULL;
}

static Series *sample_cycles(const Run *run)
{
    Series *series = expression_constant(run->samples->len, 0);
    set_text(&series->unit, "cycles");
    for (size_t s = 0; s < series->samples; s++)
        column_set(&series->rows[0].values, s, run_sample(run, s)->cycles);
    return series;
}

static void fail_as_unknown(const Run *run, const char *name, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (unsigned i = 0; i < run->metrics->len; i++)
        g_ptr_array_add(names, ((Metric *)run->metrics->pdata[i])->tag);
    g_autoptr(GPtrArray) derived = derived_metrics(run);
    for (unsigned i = 0; i < derived->len; i++)
        g_ptr_array_add(names, (char *)((DerivedMetric *)derived->pdata[i])->name);
    const char *nearest = nearest_name(name, names);
    const struct aerialvision_name *theirs = find_aerialvision_name(run, name);
    if (theirs && theirs->nearest)
        logparse_fail(error, LOGPARSE_ERROR_MISSING,
                      "%s: warpsim does not count AerialVision's %s; the nearest is %s", run->name,
                      name, theirs->nearest);
    else if (theirs || find_derived(name))
        logparse_fail(error, LOGPARSE_ERROR_MISSING, "%s does not log what %s is computed from",
                      run->name, name);
    else if (nearest)
        logparse_fail(error, LOGPARSE_ERROR_MISSING, "%s has no metric \"%s\"; did you mean %s?",
                      run->name, name, nearest);
    else
        logparse_fail(error, LOGPARSE_ERROR_MISSING, "%s has no metric \"%s\"", run->name, name);
}

static Series *look_up(const char *name, const void *data, GError **error)
{
    const Run *run = data;
    const Metric *metric = run_metric(run, name);
    const DerivedMetric *derived = find_derived(name);
    const struct aerialvision_name *theirs = find_aerialvision_name(run, name);
    Series *series = NULL;
    if (metric)
        series = series_from_metric(run, metric, FORM_PER_SAMPLE);
    else if (derived)
        series = series_from_formulas(run, derived);
    else if (theirs && theirs->metric.formulas)
        series = compute_as_aerialvision(run, &theirs->metric);
    else if (is_name(name, "CFLog") && run->cflogs->len)
        series = series_from_cflog(run, ALL_SMS);
    else if (is_name(name, "sample_cycles"))
        series = sample_cycles(run);
    else
        series = find_bin(run, name);
    if (!series && error)
        fail_as_unknown(run, name, error);
    return series;
}

static ExpressionScope scope_of(const Run *run)
{
    return (ExpressionScope){
        .samples = run->samples->len, .run = run, .look_up = look_up, .data = run};
}

Series *series_from_formulas(const Run *run, const DerivedMetric *derived)
{
    ExpressionScope scope = scope_of(run);
    Series *series = expression_first_of(derived->formulas, &scope);
    if (series) {
        set_text(&series->name, derived->name);
        set_text(&series->unit, derived->unit);
        set_text(&series->meaning, derived->meaning);
    }
    return series;
}

static bool can_compute(const Run *run, const DerivedMetric *derived);

/* Replaces look_up() to test whether a formula can be computed, without computing it: a known
 * name gives an empty series. */
static Series *check_name(const char *name, const void *run, GError **error)
{
    (void)error;
    const DerivedMetric *derived = find_derived(name);
    bool found = run_metric(run, name) || (derived && can_compute(run, derived));
    return found ? expression_constant(0, 0) : NULL;
}

static bool can_compute(const Run *run, const DerivedMetric *derived)
{
    ExpressionScope scope = {.run = run, .look_up = check_name, .data = run};
    g_autoptr(Series) series = expression_first_of(derived->formulas, &scope);
    return series != NULL;
}

GPtrArray *derived_metrics(const Run *run)
{
    GPtrArray *usable = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(DERIVED_METRICS); i++)
        if (!run_metric(run, DERIVED_METRICS[i].name) && can_compute(run, &DERIVED_METRICS[i]))
            g_ptr_array_add(usable, (void *)&DERIVED_METRICS[i]);
    return usable;
}

Series *series_new(const Run *run, const char *text, SeriesForm form, GError **error)
{
    const Metric *metric = run_metric(run, text);
    if (metric)
        return series_from_metric(run, metric, form);
    ExpressionScope scope = scope_of(run);
    Series *series = expression_evaluate(text, &scope, error);
    if (!series)
        return NULL;
    if (!is_name(series->name, text)) {
        set_text(&series->name, text);
        set_text(&series->meaning, "");
    }
    return series_in_form(run, series, form);
}
