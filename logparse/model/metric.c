/* metric.c: allocates and frees a metric, and labels its rows. */
#include "logparse/model/metric.h"

static void clear_row(void *row)
{
    column_clear(&((MetricRow *)row)->values);
}

Metric *metric_new(const char *tag)
{
    Metric *metric = g_new(Metric, 1);
    *metric = (Metric){
        .tag = g_strdup(tag),
        .alias = g_strdup(""),
        .unit = g_strdup(""),
        .group = g_strdup("Other"),
        .meaning = g_strdup(""),
        .per = g_strdup(""),
        .time = TIME_LEVEL,
        .rows = g_array_new(FALSE, TRUE, sizeof(MetricRow)),
    };
    g_array_set_clear_func(metric->rows, clear_row);
    return metric;
}

void metric_free(Metric *metric)
{
    g_free(metric->tag);
    g_free(metric->alias);
    g_free(metric->unit);
    g_free(metric->group);
    g_free(metric->meaning);
    g_free(metric->per);
    g_strfreev(metric->bins);
    g_array_unref(metric->rows);
    column_clear(&metric->cflog.lines);
    column_clear(&metric->cflog.counts);
    column_clear(&metric->cflog.ends);
    g_free(metric);
}

char *metric_row_label(const Metric *metric, size_t row)
{
    unsigned index = metric_row(metric, row)->index;
    if (metric->shape == SHAPE_SCALAR)
        return g_strdup("");
    if (metric->shape == SHAPE_INDEXED2D || metric->shape == SHAPE_GRID)
        return g_strdup_printf("%u.%u", index, metric_row(metric, row)->bank);
    if (metric->bins && index < g_strv_length(metric->bins))
        return g_strdup(metric->bins[index]);
    if (metric->bin_stride == 1)
        return g_strdup_printf("W%u", index);
    if (metric->bin_stride)
        return g_strdup_printf("W%u:%u", index * metric->bin_stride,
                               (index + 1) * metric->bin_stride);
    return g_strdup_printf("%u", index);
}

size_t metric_width(const Metric *metric)
{
    return metric->shape == SHAPE_CFLOG ? metric->cflog.distinct_lines : metric->rows->len;
}

bool metric_is_count(const Metric *metric)
{
    return metric->time != TIME_LEVEL && metric->time != TIME_RATIO;
}

bool metric_is_all_zero(const Metric *metric)
{
    for (size_t row = 0; row < metric->rows->len; row++)
        if (metric_row(metric, row)->values.length)
            return false;
    return metric->cflog.counts.length == 0;
}

const char *shape_name(Shape shape)
{
    static const char *const names[] = {
        [SHAPE_SCALAR] = "scalar",   [SHAPE_VECTOR] = "vector",       [SHAPE_STACKED] = "stacked",
        [SHAPE_INDEXED] = "indexed", [SHAPE_INDEXED2D] = "indexed2d", [SHAPE_GRID] = "grid",
        [SHAPE_SPARSE] = "sparse",   [SHAPE_CFLOG] = "cflog",
    };
    return names[shape];
}

const char *time_kind_name(TimeKind time)
{
    static const char *const names[] = {
        [TIME_INTERVAL] = "interval", [TIME_CUMULATIVE] = "cumulative", [TIME_LAUNCH] = "launch",
        [TIME_LEVEL] = "level",       [TIME_RATIO] = "ratio",
    };
    return names[time];
}
