/* table.c: a GtkTreeView over an array of cells. Its model holds only each row's number. */
#include "visualizer/ui/widgets/table.h"

#include <math.h>
#include <string.h>

#include "logparse/base/names.h"
#include "logparse/base/quantity.h"
#include "visualizer/ui/widgets/heat_cell.h"
#include "visualizer/ui/widgets/set_string.h"

enum { MAX_TEXT_CHARACTERS = 36, MAX_NAME_CHARACTERS = 44, HEADING_CHARACTERS = 10 };

typedef struct table_cell {
    const char *text;
    double value;
} TableCell;

typedef struct table Table;

typedef struct table_column {
    const Table *table;
    unsigned index;
    TableCellKind kind;
    const char *title;
    double largest;
} TableColumn;

struct table {
    GtkTreeView *view;
    GPtrArray *columns; /* TableColumn */
    GPtrArray *items;
    GArray *cells; /* row after row */
    GStringChunk *texts;
    char *sort_title;
    GtkSortType sort_order;
    int top_row, selected_row; /* positions before the last reset, or -1 */
    TableHandler *chosen;
    TableCallback *selected; /* set if multiple selection is enabled */
    void *data;
    bool updating; /* the code is changing the selection, so call no handler */
};

static Table *table_of(GtkWidget *widget)
{
    return g_object_get_data(G_OBJECT(widget), "table");
}

static void table_free(void *data)
{
    Table *table = data;
    g_ptr_array_unref(table->columns);
    g_ptr_array_unref(table->items);
    g_array_unref(table->cells);
    g_string_chunk_free(table->texts);
    g_free(table->sort_title);
    g_free(table);
}

static unsigned row_number(GtkTreeModel *model, GtkTreeIter *iter)
{
    unsigned row;
    gtk_tree_model_get(model, iter, 0, &row, -1);
    return row;
}

static const TableCell *cell_at(const TableColumn *column, GtkTreeModel *model, GtkTreeIter *iter)
{
    const Table *table = column->table;
    return &g_array_index(table->cells, TableCell,
                          row_number(model, iter) * table->columns->len + column->index);
}

static void on_chosen(Table *table)
{
    GtkTreeModel *model;
    GtkTreeIter iter;
    GtkTreeSelection *selection = gtk_tree_view_get_selection(table->view);
    if (!table->updating && selection && gtk_tree_selection_get_selected(selection, &model, &iter))
        table->chosen(table->data, table->items->pdata[row_number(model, &iter)]);
}

GtkWidget *table_new(const char *name, TableHandler *chosen, gboolean on_activation, void *data)
{
    Table *table = g_new(Table, 1);
    *table = (Table){.view = g_object_new(GTK_TYPE_TREE_VIEW, "name", name, "enable-search", FALSE,
                                          "activate-on-single-click", on_activation, NULL),
                     .columns = g_ptr_array_new_with_free_func(g_free),
                     .items = g_ptr_array_new(),
                     .cells = g_array_new(false, false, sizeof(TableCell)),
                     .texts = g_string_chunk_new(4096),
                     .chosen = chosen,
                     .data = data};
    if (chosen && on_activation)
        g_signal_connect_swapped(table->view, "row-activated", G_CALLBACK(on_chosen), table);
    else if (chosen)
        g_signal_connect_swapped(gtk_tree_view_get_selection(table->view), "changed",
                                 G_CALLBACK(on_chosen), table);
    GtkWidget *scroller =
        g_object_new(GTK_TYPE_SCROLLED_WINDOW, "expand", TRUE, "overlay-scrolling", FALSE, NULL);
    gtk_container_add(GTK_CONTAINER(scroller), GTK_WIDGET(table->view));
    g_object_set_data_full(G_OBJECT(scroller), "table", table, table_free);
    return scroller;
}

static void remember_order(Table *table)
{
    GtkTreeModel *model = gtk_tree_view_get_model(table->view);
    int index;
    if (gtk_tree_sortable_get_sort_column_id(GTK_TREE_SORTABLE(model), &index, &table->sort_order))
        set_string(&table->sort_title, ((TableColumn *)table->columns->pdata[index])->title);
}

static void remember_rows(Table *table)
{
    g_autoptr(GtkTreePath) top = NULL, selected = NULL;
    gtk_tree_view_get_visible_range(table->view, &top, NULL);
    gtk_tree_view_get_cursor(table->view, &selected, NULL);
    table->top_row = top ? gtk_tree_path_get_indices(top)[0] : -1;
    table->selected_row = selected ? gtk_tree_path_get_indices(selected)[0] : -1;
}

/* Restores the scroll position. A run that is being followed refills the table every second. */
static void restore_top_row(const Table *table)
{
    if (table->top_row <= 0 || table->top_row >= (int)table->items->len)
        return;
    g_autoptr(GtkTreePath) top = gtk_tree_path_new_from_indices(table->top_row, -1);
    gtk_tree_view_scroll_to_cell(table->view, top, NULL, TRUE, 0, 0);
}

void table_reset(GtkWidget *widget)
{
    Table *table = table_of(widget);
    if (gtk_tree_view_get_model(table->view)) {
        remember_order(table);
        remember_rows(table);
    }
    table->updating = true;
    gtk_tree_view_set_model(table->view, NULL);
    table->updating = false;
    for (GtkTreeViewColumn *column; (column = gtk_tree_view_get_column(table->view, 0));)
        gtk_tree_view_remove_column(table->view, column);
    g_ptr_array_set_size(table->columns, 0);
    g_ptr_array_set_size(table->items, 0);
    g_array_set_size(table->cells, 0);
    g_string_chunk_clear(table->texts);
}

/* ---- Columns -------------------------------------------------------------------------------- */

static void fill_cell(G_GNUC_UNUSED GtkTreeViewColumn *view_column, GtkCellRenderer *renderer,
                      GtkTreeModel *model, GtkTreeIter *iter, void *data)
{
    const TableColumn *column = data;
    const TableCell *cell = cell_at(column, model, iter);
    g_object_set(renderer, "text", cell->text, NULL);
    double heat = column->kind >= CELLS_HEAT ? CLAMP(cell->value / column->largest, -1, 1) : 0;
    heat_cell_set(renderer, column->kind == CELLS_GAUGE ? -heat : heat);
}

/* A heading breaks at the space nearest its middle, since numbers are narrower than their names. */
static GtkWidget *heading_new(const char *title, bool numeric)
{
    g_autofree char *text = g_strdup(title);
    char *middle = text + strlen(text) / 2, *best = NULL;
    for (char *space = strchr(text, ' '); space; space = strchr(space + 1, ' '))
        if (!best || labs(space - middle) < labs(best - middle))
            best = space;
    if (best && numeric && strlen(text) > HEADING_CHARACTERS)
        *best = '\n';
    return g_object_new(GTK_TYPE_LABEL, "label", text, "visible", TRUE, "justify",
                        numeric ? GTK_JUSTIFY_RIGHT : GTK_JUSTIFY_LEFT, NULL);
}

void table_add_column(GtkWidget *widget, TableCellKind kind, const char *title, const char *meaning)
{
    Table *table = table_of(widget);
    TableColumn *column = g_new(TableColumn, 1);
    *column = (TableColumn){table, table->columns->len, kind,
                            g_string_chunk_insert(table->texts, title), 0};
    g_ptr_array_add(table->columns, column);

    bool numeric = kind >= CELLS_NUMBER;
    GtkCellRenderer *renderer = heat_cell_new();
    g_object_set(renderer, "xalign", numeric ? 1.0 : 0.0, "xpad", 4, "ypad", 1, NULL);
    if (kind == CELLS_CODE)
        g_object_set(renderer, "family", "monospace", "scale", 0.9, NULL);
    GtkTreeViewColumn *view_column =
        g_object_new(GTK_TYPE_TREE_VIEW_COLUMN, "resizable", TRUE, "expand",
                     kind == CELLS_CODE || kind == CELLS_HEAT, "alignment", numeric ? 1.0 : 0.0,
                     "widget", heading_new(title, numeric), "sort-column-id", column->index, NULL);
    gtk_tree_view_column_pack_start(view_column, renderer, TRUE);
    gtk_tree_view_column_set_cell_data_func(view_column, renderer, fill_cell, column, NULL);
    gtk_tree_view_append_column(table->view, view_column);
    if (meaning && *meaning)
        gtk_widget_set_tooltip_text(gtk_tree_view_column_get_button(view_column), meaning);
}

/* Long text ends in an ellipsis rather than push the numbers out of sight. */
static void limit_width(const Table *table, const TableColumn *column)
{
    size_t longest = 0;
    for (unsigned i = column->index; i < table->cells->len; i += table->columns->len)
        longest = MAX(longest, strlen(g_array_index(table->cells, TableCell, i).text));
    int most = column->kind == CELLS_NAME ? MAX_NAME_CHARACTERS : MAX_TEXT_CHARACTERS;
    if (longest <= (size_t)most)
        return;
    g_autoptr(GList) renderers = gtk_cell_layout_get_cells(
        GTK_CELL_LAYOUT(gtk_tree_view_get_column(table->view, (int)column->index)));
    g_object_set(renderers->data, "ellipsize", PANGO_ELLIPSIZE_END, "width-chars", most,
                 "max-width-chars", most, NULL);
}

/* ---- Rows ----------------------------------------------------------------------------------- */

void table_add_row(GtkWidget *widget, const void *item)
{
    g_ptr_array_add(table_of(widget)->items, (void *)item);
}

void table_add_value(GtkWidget *widget, const char *text, double value)
{
    Table *table = table_of(widget);
    TableColumn *column = table->columns->pdata[table->cells->len % table->columns->len];
    if (isfinite(value))
        column->largest = fmax(column->largest, fabs(value));
    g_autofree char *shown = column->kind == CELLS_NAME ? kernel_brief(text) : g_strdup(text);
    TableCell cell = {
        g_string_chunk_insert(table->texts, g_strstrip(g_strdelimit(shown, "\t\n", ' '))), value};
    g_array_append_val(table->cells, cell);
}

void table_add_text(GtkWidget *widget, const char *text)
{
    table_add_value(widget, text, NAN);
}

void table_add_count(GtkWidget *widget, double value)
{
    table_add_value(widget, quantity_count(value).text, value);
}

/* A first click on a heading sorts "ascending", which for amounts should put the largest first. */
static int compare_rows(GtkTreeModel *model, GtkTreeIter *left, GtkTreeIter *right, void *data)
{
    const TableColumn *column = data;
    const TableCell *a = cell_at(column, model, left), *b = cell_at(column, model, right);
    if (column->kind < CELLS_NUMBER)
        return strverscmp(a->text, b->text);
    if (isnan(a->value) || isnan(b->value))
        return !!isnan(a->value) - !!isnan(b->value);
    return (a->value < b->value) - (a->value > b->value);
}

void table_show(GtkWidget *widget, const char *sort_title)
{
    Table *table = table_of(widget);
    if (sort_title) {
        set_string(&table->sort_title, sort_title);
        table->sort_order = GTK_SORT_ASCENDING;
        table->top_row = -1;
    }
    g_autoptr(GtkListStore) store = gtk_list_store_new(1, G_TYPE_UINT);
    for (unsigned row = 0; row < table->items->len; row++)
        gtk_list_store_insert_with_values(store, NULL, -1, 0, row, -1);
    GtkTreeSortable *sortable = GTK_TREE_SORTABLE(store);
    for (unsigned i = 0; i < table->columns->len; i++) {
        TableColumn *column = table->columns->pdata[i];
        limit_width(table, column);
        gtk_tree_sortable_set_sort_func(sortable, (int)i, compare_rows, column, NULL);
        if (g_strcmp0(column->title, table->sort_title) == 0)
            gtk_tree_sortable_set_sort_column_id(sortable, (int)i, table->sort_order);
    }
    gtk_tree_view_set_model(table->view, GTK_TREE_MODEL(store));
    gtk_tree_view_set_headers_visible(table->view, table->items->len > 0);
    restore_top_row(table);
}

void table_select(GtkWidget *widget, const void *item)
{
    Table *table = table_of(widget);
    GtkTreeModel *model = gtk_tree_view_get_model(table->view);
    GtkTreeIter iter;
    bool found = model && gtk_tree_model_get_iter_first(model, &iter);
    while (found && table->items->pdata[row_number(model, &iter)] != item)
        found = gtk_tree_model_iter_next(model, &iter);
    table->updating = true;
    if (found) {
        g_autoptr(GtkTreePath) path = gtk_tree_model_get_path(model, &iter);
        gtk_tree_view_set_cursor(table->view, path, NULL, FALSE);
        if (gtk_tree_path_get_indices(path)[0] == table->selected_row)
            restore_top_row(table);
        table->selected_row = -1;
    } else {
        gtk_tree_selection_unselect_all(gtk_tree_view_get_selection(table->view));
    }
    table->updating = false;
}

void table_fit(GtkWidget *widget, unsigned max_rows)
{
    enum { ROW_PADDING = 4, HEADING_AND_SCROLLBAR_ROWS = 3 };
    g_autoptr(PangoLayout) text = gtk_widget_create_pango_layout(widget, "0");
    int line, rows = (int)MIN(table_of(widget)->items->len, max_rows) + HEADING_AND_SCROLLBAR_ROWS;
    pango_layout_get_pixel_size(text, NULL, &line);
    gtk_scrolled_window_set_min_content_height(GTK_SCROLLED_WINDOW(widget),
                                               rows * (line + ROW_PADDING) - line);
}

/* ---- Multiple selection --------------------------------------------------------------------- */

static void on_selected(const Table *table)
{
    if (!table->updating && gtk_tree_view_get_model(table->view))
        table->selected(table->data);
}

void table_enable_multiselect(GtkWidget *widget, TableCallback *selected, TableCallback *activated)
{
    Table *table = table_of(widget);
    GtkTreeSelection *selection = gtk_tree_view_get_selection(table->view);
    table->selected = selected;
    gtk_tree_selection_set_mode(selection, GTK_SELECTION_MULTIPLE);
    g_signal_connect_swapped(selection, "changed", G_CALLBACK(on_selected), table);
    g_signal_connect_swapped(table->view, "row-activated", G_CALLBACK(activated), table->data);
}

static void add_number(GtkTreeModel *model, G_GNUC_UNUSED GtkTreePath *path, GtkTreeIter *iter,
                       void *numbers)
{
    g_ptr_array_add(numbers, GUINT_TO_POINTER(row_number(model, iter)));
}

GPtrArray *table_selected_items(GtkWidget *widget)
{
    Table *table = table_of(widget);
    GPtrArray *items = g_ptr_array_new();
    gtk_tree_selection_selected_foreach(gtk_tree_view_get_selection(table->view), add_number,
                                        items);
    for (unsigned i = 0; i < items->len; i++)
        items->pdata[i] = table->items->pdata[GPOINTER_TO_UINT(items->pdata[i])];
    return items;
}

void table_select_items(GtkWidget *widget, GHashTable *items, gboolean scroll)
{
    Table *table = table_of(widget);
    GtkTreeModel *model = gtk_tree_view_get_model(table->view);
    GtkTreeSelection *selection = gtk_tree_view_get_selection(table->view);
    GtkTreeIter iter;
    table->updating = true;
    gtk_tree_selection_unselect_all(selection);
    for (bool more = model && gtk_tree_model_get_iter_first(model, &iter); more;
         more = gtk_tree_model_iter_next(model, &iter)) {
        if (!g_hash_table_contains(items, table->items->pdata[row_number(model, &iter)]))
            continue;
        gtk_tree_selection_select_iter(selection, &iter);
        g_autoptr(GtkTreePath) path = gtk_tree_model_get_path(model, &iter);
        if (scroll)
            gtk_tree_view_scroll_to_cell(table->view, path, NULL, FALSE, 0, 0);
        scroll = FALSE;
    }
    table->updating = false;
}
