/* sweep.c: a sweep as a table on the terminal, and as a figure. */
#include "visualizer/cli/sweep.h"

#include "logparse/analysis/sweep/rows.h"
#include "logparse/base/text.h"
#include "visualizer/cli/document/document.h"
#include "visualizer/plot/charts/sweep_chart.h"
#include "visualizer/plot/timeline/figure.h"

enum { MAX_PANELS = 16 };

static GPtrArray *select_rows(const Sweep *sweep, const char *const *where, GError **error)
{
    g_autoptr(GPtrArray) rows = sweep_select(sweep, where, error);
    if (rows && rows->len == 0 && where) {
        logparse_fail(error, LOGPARSE_ERROR_MISSING, "%s: no run matches --where", sweep->folder);
        return NULL;
    }
    return g_steal_pointer(&rows);
}

/* ---- info ----------------------------------------------------------------------------------- */

static void add_catalogue(Document *document, const char *kind, const GArray *columns)
{
    g_autoptr(DocTable) table = doc_table_new();
    doc_table_add_column(table, CELL_TEXT, kind);
    doc_table_add_column(table, CELL_TEXT, "Unit");
    doc_table_add_column(table, CELL_TEXT, "Meaning");
    for (unsigned i = 0; i < columns->len; i++) {
        doc_table_add_text(table, sweep_column(columns, i)->name);
        doc_table_add_text(table, sweep_column(columns, i)->unit);
        doc_table_add_text(table, sweep_column(columns, i)->meaning);
    }
    document_table(document, table);
}

static void add_runs(Document *document, const Sweep *sweep, const GPtrArray *rows)
{
    g_autoptr(GArray) keys = sweep_shown_keys(sweep), metrics = sweep_headline_metrics(sweep);
    const unsigned *key = (unsigned *)keys->data, *metric = (unsigned *)metrics->data;
    g_autoptr(DocTable) table = doc_table_new();
    for (unsigned k = 0; k < keys->len; k++) {
        const SweepColumn *column = sweep_column(sweep->keys, key[k]);
        doc_table_add_column(table, column->numeric ? CELL_NUMBER : CELL_TEXT, column->name);
    }
    for (unsigned m = 0; m < metrics->len; m++)
        doc_table_add_column(table, CELL_NUMBER, sweep_column(sweep->metrics, metric[m])->name);
    doc_table_add_column(table, CELL_TEXT, "run");
    for (unsigned i = 0; i < rows->len; i++) {
        const SweepRow *row = rows->pdata[i];
        for (unsigned k = 0; k < keys->len; k++)
            doc_table_add_text(table, row->keys[key[k]]);
        for (unsigned m = 0; m < metrics->len; m++)
            doc_table_add_number(table, row->metrics[metric[m]]);
        doc_table_add_text(table, sweep_row_is_complete(row) ? row->folder : row->status);
    }
    document_table(document, table);
}

static void add_faults(Document *document, const Sweep *sweep, const GPtrArray *rows)
{
    g_auto(GStrv) titles = sweep_row_titles(sweep, rows, NULL);
    bool any = false;
    for (unsigned i = 0; i < rows->len; i++) {
        const SweepRow *row = rows->pdata[i];
        if (!*row->error)
            continue;
        if (!any)
            document_heading(document, 2, "What went wrong");
        any = true;
        g_autofree char *text = g_strdup_printf("%s: %s", titles[i], row->error);
        g_autofree char *log = g_strdup_printf("Its output is in %s.log", row->folder);
        document_item(document, text, log);
    }
}

int sweep_print(const char *path, const char *const *where, bool catalogue, GError **error)
{
    g_autoptr(Sweep) sweep = sweep_open(path, error);
    g_autoptr(GPtrArray) rows = sweep ? select_rows(sweep, where, error) : NULL;
    if (!rows)
        return STATUS_BAD_INPUT;
    g_autoptr(Document) document = document_new_text();
    g_autofree char *status = sweep_status_text(sweep);
    document_paragraph(document, "Sweep %s: %s.", sweep->name, status);
    if (catalogue) {
        add_catalogue(document, "Key", sweep->keys);
        add_catalogue(document, "Metric", sweep->metrics);
    } else {
        add_runs(document, sweep, rows);
        add_faults(document, sweep, rows);
    }
    document_print(document);
    return STATUS_OK;
}

/* ---- plot ----------------------------------------------------------------------------------- */

typedef struct panels {
    GPtrArray *curves; /* Curves */
    bool logarithmic;
} Panels;

static void draw_panels(cairo_t *cr, const Theme *theme, double width, double height, void *data)
{
    const Panels *panels = data;
    double each = (int)(height / panels->curves->len);
    for (unsigned i = 0; i < panels->curves->len; i++) {
        cairo_save(cr);
        cairo_translate(cr, 0, i * each);
        sweep_chart_draw(
            cr, theme, width, each,
            &(SweepChart){.curves = panels->curves->pdata[i], .logarithmic = panels->logarithmic});
        cairo_restore(cr);
    }
}

static GPtrArray *make_curves(const Sweep *sweep, const GPtrArray *rows, const SweepPlot *plot,
                              GError **error)
{
    int key = plot->against ? sweep_find_key(sweep, plot->against, error)
                            : (int)curves_default_key(sweep);
    if (key < 0)
        return NULL;
    g_autofree char *list = plot->metrics ? g_strjoinv(",", (char **)plot->metrics) : NULL;
    g_auto(GStrv) names =
        g_strsplit(list && *list ? list : sweep_column(sweep->metrics, 0)->name, ",", -1);
    if (!*names || g_strv_length(names) > MAX_PANELS) {
        logparse_fail(error, LOGPARSE_ERROR_LIMIT, "a figure takes 1 to %d metrics", MAX_PANELS);
        return NULL;
    }
    g_autoptr(GPtrArray) curves = g_ptr_array_new_with_free_func((GDestroyNotify)curves_free);
    for (char **name = names; *name; name++) {
        int metric = sweep_find_metric(sweep, g_strstrip(*name), error);
        if (metric < 0)
            return NULL;
        g_ptr_array_add(curves, curves_new(sweep, rows, (CurveQuery){metric, key, plot->relative}));
    }
    return g_steal_pointer(&curves);
}

static void warn_if_incomplete(const Sweep *sweep, const GPtrArray *rows)
{
    bool complete = true;
    for (unsigned i = 0; i < rows->len; i++)
        complete &= sweep_row_is_complete(rows->pdata[i]);
    g_autofree char *status = sweep_status_text(sweep);
    g_autofree char *message = message_printf("%s: the sweep is %s", sweep->folder, status);
    if (!complete)
        command_print_message("warning", message);
}

int sweep_plot(const char *path, const SweepPlot *plot, const char *output, GError **error)
{
    g_autoptr(Sweep) sweep = sweep_open(path, error);
    g_autoptr(GPtrArray) rows = sweep ? select_rows(sweep, plot->where, error) : NULL;
    g_autoptr(GPtrArray) curves = rows ? make_curves(sweep, rows, plot, error) : NULL;
    if (!curves)
        return STATUS_BAD_INPUT;
    warn_if_incomplete(sweep, rows);
    Drawing drawing = {.draw = draw_panels,
                       .data = &(Panels){curves, plot->logarithmic},
                       .width = SWEEP_CHART_WIDTH,
                       .height = SWEEP_CHART_HEIGHT * curves->len,
                       .dark = plot->dark};
    bool saved = (!plot->size || figure_parse_size(plot->size, &drawing, error)) &&
                 image_save(&drawing, output, error);
    return saved ? STATUS_OK : STATUS_BAD_INPUT;
}
