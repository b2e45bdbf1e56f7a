/* range_table.c: a range report as a tree, with each plot's rows folded under it. */
#include "visualizer/ui/timeline/range_table.h"

#include "logparse/base/quantity.h"
#include "visualizer/plot/timeline/range_report.h"
#include "visualizer/ui/widgets/widgets.h"

enum {
    COLUMN_NAME,
    COLUMN_STATISTICS,
    COLUMN_UNIT = COLUMN_STATISTICS + RANGE_STATISTICS,
    COLUMNS
};

static const char *const headings[COLUMNS] = {
    [COLUMN_NAME] = "Plot",
    [COLUMN_STATISTICS + RANGE_MIN] = "Least",
    [COLUMN_STATISTICS + RANGE_MEAN] = "Mean",
    [COLUMN_STATISTICS + RANGE_MAX] = "Greatest",
    [COLUMN_STATISTICS + RANGE_DEVIATION] = "Std. dev.",
    [COLUMN_STATISTICS + RANGE_TOTAL] = "Total count",
    [COLUMN_UNIT] = "Unit",
};

static GtkWidget *tree_new(void)
{
    GtkTreeView *tree =
        g_object_new(GTK_TYPE_TREE_VIEW, "enable-search", FALSE, "name", "statistics", NULL);
    for (int i = 0; i < COLUMNS; i++) {
        bool number = i != COLUMN_NAME && i != COLUMN_UNIT;
        GtkCellRenderer *cell = g_object_new(
            GTK_TYPE_CELL_RENDERER_TEXT, "xalign", number ? 1.0 : 0.0, "xpad", 6, "ypad", 1,
            "ellipsize", number ? PANGO_ELLIPSIZE_NONE : PANGO_ELLIPSIZE_END, NULL);
        GtkTreeViewColumn *column =
            gtk_tree_view_column_new_with_attributes(headings[i], cell, "text", i, NULL);
        g_object_set(column, "alignment", number ? 1.0 : 0.0, "expand", !number, "min-width",
                     i == COLUMN_NAME ? 240 : 90, NULL);
        gtk_tree_view_append_column(tree, column);
    }
    return GTK_WIDGET(tree);
}

GtkWidget *range_table_new(void)
{
    GtkWidget *title = widgets_label("", "heading"), *tree = tree_new();
    g_object_set(title, "hexpand", TRUE, "ellipsize", PANGO_ELLIPSIZE_END, "margin-start", 6, NULL);
    GtkWidget *bar =
        widgets_row(2, title,
                    g_object_new(GTK_TYPE_BUTTON, "label", "Lines That Ran", "action-name",
                                 "win.page-source", "relief", GTK_RELIEF_NONE, "tooltip-text",
                                 "Show the source, with its executions in this range", NULL),
                    widgets_action_button("zoom-fit-best-symbolic", "Zoom to the selection (F)",
                                          "timeline.fit"),
                    widgets_action_button("window-close-symbolic", "Clear the selection (Esc)",
                                          "timeline.deselect"),
                    NULL);
    g_object_set(bar, "margin", 3, NULL);
    widgets_add_class(bar, "compact");

    GtkWidget *table = widgets_column(
        0, bar, g_object_new(GTK_TYPE_SCROLLED_WINDOW, "vexpand", TRUE, "child", tree, NULL), NULL);
    gtk_widget_show_all(table);
    g_object_set(table, "visible", FALSE, "no-show-all", TRUE, "height-request", 190, NULL);
    g_object_set_data(G_OBJECT(table), "title", title);
    g_object_set_data(G_OBJECT(table), "tree", tree);
    return table;
}

void range_table_show(GtkWidget *table, const Timeline *timeline, const Span *time)
{
    gtk_widget_set_visible(table, time != NULL);
    if (!time)
        return;
    g_autofree char *title = range_title(timeline, *time);
    gtk_label_set_text(g_object_get_data(G_OBJECT(table), "title"), title);

    GType types[COLUMNS];
    for (int i = 0; i < COLUMNS; i++)
        types[i] = G_TYPE_STRING;
    g_autoptr(GtkTreeStore) store = gtk_tree_store_newv(COLUMNS, types);
    g_autoptr(GArray) report = range_report(timeline, *time);
    GtkTreeIter whole, row;
    for (unsigned i = 0; i < report->len; i++) {
        const RangeLine *line = &g_array_index(report, RangeLine, i);
        gtk_tree_store_insert_with_values(store, &row, line->detail ? &whole : NULL, -1,
                                          COLUMN_NAME, line->name, COLUMN_UNIT, line->unit, -1);
        for (int f = 0; f < RANGE_STATISTICS; f++)
            gtk_tree_store_set(store, &row, COLUMN_STATISTICS + f,
                               quantity_exact(line->statistics[f]).text, -1);
        if (!line->detail)
            whole = row;
    }
    gtk_tree_view_set_model(g_object_get_data(G_OBJECT(table), "tree"), GTK_TREE_MODEL(store));
}
