/* sweep_table.c: the columns and cells of the Sweep page's table. */
#include "visualizer/ui/sweep/sweep_table.h"

#include "logparse/analysis/sweep/rows.h"
#include "logparse/base/quantity.h"
#include "visualizer/ui/widgets/table.h"

static GArray *shown_metrics(const Sweep *sweep, unsigned chosen)
{
    GArray *metrics = sweep_headline_metrics(sweep);
    for (unsigned i = metrics->len; i-- > 0;)
        if (g_array_index(metrics, unsigned, i) == chosen)
            g_array_remove_index(metrics, i);
    return g_array_prepend_val(metrics, chosen);
}

static void add_column(GtkWidget *table, TableCellKind kind, const SweepColumn *column)
{
    g_autofree char *title = sweep_column_title(column);
    table_add_column(table, kind, title, column->meaning);
}

static void add_row(GtkWidget *table, const SweepRow *row, const GArray *keys,
                    const GArray *metrics)
{
    table_add_row(table, row);
    for (unsigned i = 0; i < keys->len; i++) {
        unsigned key = g_array_index(keys, unsigned, i);
        /* The table sorts largest first, but an option reads best in ascending order, so negate it.
         */
        table_add_value(table, row->keys[key], -row->numbers[key]);
    }
    for (unsigned i = 0; i < metrics->len; i++) {
        double value = row->metrics[g_array_index(metrics, unsigned, i)];
        Quantity number = quantity_plain(value);
        /* Repeat a bad status in the first metric's cell, since the last column may be out of view.
         */
        table_add_value(table, i == 0 && !sweep_row_is_complete(row) ? row->status : number.text,
                        value);
    }
    g_autofree char *status = g_strjoin(": ", row->status, *row->error ? row->error : NULL, NULL);
    table_add_text(table, status);
}

void sweep_table_fill(GtkWidget *table, const Sweep *sweep, const GPtrArray *rows, unsigned metric)
{
    g_autoptr(GArray) keys = sweep_shown_keys(sweep), metrics = shown_metrics(sweep, metric);
    table_reset(table);
    for (unsigned i = 0; i < keys->len; i++) {
        const SweepColumn *key = sweep_column(sweep->keys, g_array_index(keys, unsigned, i));
        add_column(table, key->numeric ? CELLS_NUMBER : CELLS_TEXT, key);
    }
    for (unsigned i = 0; i < metrics->len; i++)
        add_column(table, i == 0 ? CELLS_HEAT : CELLS_NUMBER,
                   sweep_column(sweep->metrics, g_array_index(metrics, unsigned, i)));
    table_add_column(table, CELLS_TEXT, "status", "How the run ended, and why");
    for (unsigned i = 0; i < rows->len; i++)
        add_row(table, rows->pdata[i], keys, metrics);
    table_show(table, NULL);
}
