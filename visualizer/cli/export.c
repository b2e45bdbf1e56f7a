/* export.c: warpscope export: choose the series, and hand them to a format. */
#include "visualizer/cli/export.h"

#include "logparse/series/derived.h"
#include "visualizer/cli/command.h"

typedef struct format {
    const char *name;
    ExportFunction *write;
    SeriesForm form;
    bool whole_gpu; /* unless metrics are named, units are combined into one row */
} Format;

static const Format FORMATS[] = {
    {"csv", export_samples_csv, FORM_PER_SAMPLE, false},
    {"json", export_json, FORM_PER_SAMPLE, false},
    {"perfetto", export_perfetto, FORM_RATE, true},
};

static const char *const FORMS[] = {
    [FORM_WRITTEN] = "written",
    [FORM_PER_SAMPLE] = "sample",
    [FORM_RATE] = "rate",
    [FORM_TOTAL] = "total",
};

static bool find_format(const char *name, Format *format)
{
    for (size_t i = 0; i < G_N_ELEMENTS(FORMATS); i++) {
        *format = FORMATS[i];
        if (g_strcmp0(name, format->name) == 0)
            return true;
    }
    return false;
}

static bool find_form(const char *name, SeriesForm *form)
{
    for (*form = FORM_WRITTEN; *form < G_N_ELEMENTS(FORMS); (*form)++)
        if (g_str_equal(name, FORMS[*form]))
            return true;
    return false;
}

static void add_series(GPtrArray *all, Series *series, const Format *format, bool is_count)
{
    if (format->whole_gpu && series->shape != SHAPE_SCALAR && series->shape != SHAPE_STACKED) {
        g_autoptr(Series) units = series;
        series = series_reduce(units, is_count ? REDUCE_SUM : REDUCE_MEAN);
    }
    g_ptr_array_add(all, series);
}

/* Every metric but CFLog, which has a row for each PTX line and is exported only by name. */
static void add_every_series(GPtrArray *all, const Run *run, const Format *format)
{
    g_autoptr(GPtrArray) derived = derived_metrics(run);
    for (unsigned i = 0; i < derived->len; i++) {
        const char *name = ((DerivedMetric *)derived->pdata[i])->name;
        Series *series = series_new(run, name, format->form, NULL);
        if (series)
            add_series(all, series, format, false);
    }
    for (unsigned i = 0; i < run->metrics->len; i++) {
        const Metric *metric = run->metrics->pdata[i];
        if (metric->shape != SHAPE_CFLOG && !(format->whole_gpu && metric_is_all_zero(metric)))
            add_series(all, series_from_metric(run, metric, format->form), format,
                       metric_is_count(metric));
    }
}

static void clear_exported_run(void *exported)
{
    g_ptr_array_unref(((ExportedRun *)exported)->series);
}

static GArray *choose_series(const GPtrArray *runs, char **metrics, const Format *format,
                             GError **error)
{
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(ExportedRun));
    g_array_set_clear_func(all, clear_exported_run);
    for (unsigned i = 0; i < runs->len; i++) {
        ExportedRun exported = {runs->pdata[i],
                                g_ptr_array_new_with_free_func((GDestroyNotify)series_free)};
        g_array_append_val(all, exported);
        if (!metrics && format->write != export_launches_csv)
            add_every_series(exported.series, exported.run, format);
        for (char **metric = metrics; metric && *metric; metric++) {
            Series *series = series_new(exported.run, *metric, format->form, error);
            if (!series)
                return NULL;
            g_ptr_array_add(exported.series, series);
        }
    }
    return g_steal_pointer(&all);
}

static bool any_samples(const GPtrArray *runs)
{
    for (unsigned i = 0; i < runs->len; i++)
        if (((Run *)runs->pdata[i])->samples->len)
            return true;
    return false;
}

int command_export(Invocation *call, GError **error)
{
    g_auto(GStrv) metrics = NULL;
    g_autofree char *format_name = NULL, *output = NULL, *form = NULL;
    gboolean launches = FALSE;
    const GOptionEntry options[] = {
        TEXT_OPTION("format", "FORMAT", &format_name, "csv, json or perfetto"),
        OUTPUT_OPTION(&output, "The file to write (default: standard output)"),
        LIST_OPTION("metric", "NAME", &metrics,
                    "A metric or an expression; may be repeated (default: all but CFLog)"),
        TEXT_OPTION("form", "FORM", &form,
                    "Counts as: sample (what each added; default), rate, total or written"),
        FLAG_OPTION("launches", &launches, "In CSV, a row for each launch, not each sample"),
        {0},
    };
    if (!command_parse(call, options, error))
        return STATUS_OK;
    Format format;
    if (!find_format(format_name, &format))
        return command_usage_error(call, error, "export needs --format csv, json or perfetto");
    if (form && !find_form(form, &format.form))
        return command_usage_error(call, error, "--form takes sample, rate, total or written");
    if (launches && (format.write != export_samples_csv || metrics))
        return command_usage_error(call, error,
                                   "--launches goes with --format csv and no --metric");
    g_autoptr(GPtrArray) runs = command_open_runs(call, error);
    if (!runs)
        return STATUS_BAD_INPUT;
    if (format.write == export_samples_csv && (launches || !any_samples(runs)))
        format.write = export_launches_csv;

    g_autoptr(GArray) exported = choose_series(runs, metrics, &format, error);
    FILE *file = exported ? output_open(output, error) : NULL;
    if (!file)
        return STATUS_BAD_INPUT;
    format.write(file, exported);
    return output_close(file, output, error) ? STATUS_OK : STATUS_BAD_INPUT;
}
