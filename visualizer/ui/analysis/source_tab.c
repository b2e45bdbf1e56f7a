/* source_tab.c: holds the LineView for the user's choices, and the selected line that all of the
 * tab's panes share. */
#include "visualizer/ui/analysis/source_tab.h"

#include "logparse/base/quantity.h"
#include "visualizer/ui/analysis/line_plots.h"
#include "visualizer/ui/analysis/source_bar.h"
#include "visualizer/ui/session/lazy_page.h"
#include "visualizer/ui/widgets/combo.h"
#include "visualizer/ui/widgets/containers.h"
#include "visualizer/ui/widgets/set_string.h"
#include "visualizer/ui/widgets/table.h"
#include "visualizer/ui/widgets/widgets.h"

/* One of the two code panes, CUDA or PTX, with its file list and summary. */
typedef struct code_side {
    GtkWidget *box, *files, *summary, *code;
} CodeSide;

typedef struct source_tab {
    Session *session;
    LineChoice choice;
    LineView *view; /* NULL while the runs are changing */
    char *selected_file;
    unsigned selected_line;
    char *sorted_by; /* the title of the statistic when the table was last sorted by it */

    GtkLabel *title;
    GtkWidget *bar, *missing, *body, *calls, *table, *plots;
    GtkToggleButton *ptx_rows, *all_columns;
    CodeSide source, ptx;
} SourceTab;

static SourceTab *tab_of(GtkWidget *widget)
{
    return g_object_get_data(G_OBJECT(widget), "source-tab");
}

static void tab_free(void *data)
{
    SourceTab *tab = data;
    g_free(tab->choice.kernel);
    g_free(tab->choice.statistic);
    g_free(tab->choice.divisor);
    g_free(tab->selected_file);
    g_free(tab->sorted_by);
    g_free(tab);
}

static Place selection(const SourceTab *tab)
{
    return (Place){tab->selected_file, tab->selected_line};
}

static const LineTable *listed_table(const SourceTab *tab)
{
    return gtk_toggle_button_get_active(tab->ptx_rows) ? tab->view->ptx : tab->view->source;
}

/* ---- The table ------------------------------------------------------------------------------ */

/* The table's columns: the chosen statistic, then the cost column, then the others. */
static GArray *listed_columns(const SourceTab *tab, const LineTable *table)
{
    GArray *columns = g_array_new(false, false, sizeof(int));
    bool all = gtk_toggle_button_get_active(tab->all_columns);
    int first = tab->view->column, second = table->cost;
    if (first >= 0)
        g_array_append_val(columns, first);
    if (second >= 0 && second != first)
        g_array_append_val(columns, second);
    for (int i = 0; i < (int)table->n_columns; i++)
        if (i != first && i != second &&
            (all ? table->columns[i].largest > 0 : table->columns[i].headline))
            g_array_append_val(columns, i);
    return columns;
}

static void fill_table(SourceTab *tab)
{
    const LineTable *table = listed_table(tab);
    g_autoptr(GArray) columns = listed_columns(tab, table);
    table_reset(tab->table);
    table_add_column(tab->table, CELLS_TEXT, "Line", NULL);
    table_add_column(tab->table, CELLS_CODE, "Code", NULL);
    for (unsigned i = 0; i < columns->len; i++) {
        const LineColumn *column = &table->columns[g_array_index(columns, int, i)];
        table_add_column(tab->table, column->more_is_better ? CELLS_GAUGE : CELLS_HEAT,
                         column->title, column->meaning);
    }
    for (const LineRow *row = table->rows; row < table->rows + table->n_rows; row++) {
        g_autofree char *label = place_label(row->place);
        table_add_row(tab->table, row);
        table_add_text(tab->table, label);
        table_add_text(tab->table, row->place.line > 0 ? row->text : "(code of no one line)");
        for (unsigned i = 0; i < columns->len; i++) {
            double value = row->values[g_array_index(columns, int, i)];
            table_add_value(tab->table, value != 0 ? quantity_count(value).text : "", value);
        }
    }
    const char *title = tab->view->column >= 0 ? table->columns[tab->view->column].title : NULL;
    table_show(tab->table, g_strcmp0(title, tab->sorted_by) != 0 ? title : NULL);
    set_string(&tab->sorted_by, title);
}

/* ---- The selection -------------------------------------------------------------------------- */

/* Shows `wanted` if it is among `files`; or else the file already on show, or else the first. */
static void show_file(const SourceTab *tab, const CodeSide *side, const GPtrArray *files,
                      const char *wanted)
{
    const char *shown = code_pane_file(side->code), *file = NULL;
    g_autoptr(GPtrArray) options = combo_items_new();
    for (unsigned i = 0; i < files->len; i++) {
        const char *name = files->pdata[i];
        combo_items_add(options, name, file_base_name(name));
        if (!file || g_strcmp0(name, wanted) == 0 ||
            (g_strcmp0(name, shown) == 0 && g_strcmp0(file, wanted) != 0))
            file = name;
    }
    combo_set_items(side->files, options, file);
    code_pane_show(side->code, tab->view->profile, file);
}

static void mark_line(const SourceTab *tab, const CodeSide *side, const LineTable *table,
                      Place place, const GArray *linked)
{
    bool on_show = place.file && g_strcmp0(place.file, code_pane_file(side->code)) == 0;
    const LineRow *row = line_table_row(table, place);
    int column = tab->view->column;
    g_autofree char *values = row && column >= 0 ? line_table_describe(table, row, column, "  ·  ")
                                                 : g_strdup("no statistics");
    g_autofree char *summary =
        on_show && place.line > 0 ? g_strdup_printf("Line %u:  %s", place.line, values) : NULL;
    gtk_label_set_text(GTK_LABEL(side->summary), summary ? summary : "");
    code_pane_set_values(side->code, table, column);
    code_pane_mark(side->code, on_show ? place.line : 0, linked);
}

static void show_selection(const SourceTab *tab)
{
    const LineView *view = tab->view;
    LineLink link = line_view_link(view, selection(tab));
    g_autoptr(GPtrArray) ptx_files = line_view_ptx_files(view);
    show_file(tab, &tab->source, profile_sources(view->profile), link.source.file);
    show_file(tab, &tab->ptx, ptx_files, link.ptx.file);

    g_autoptr(GArray) source_lines =
        line_view_source_lines(view, link.ptx, code_pane_file(tab->source.code));
    g_autoptr(GArray) ptx_lines =
        line_view_ptx_lines(view, link.source, code_pane_file(tab->ptx.code));
    mark_line(tab, &tab->source, view->source, link.source, source_lines);
    mark_line(tab, &tab->ptx, view->ptx, link.ptx, ptx_lines);
    g_autofree char *calls = line_view_calls(view, link.ptx);
    widgets_set_note(tab->calls, calls);

    const LineTable *table = listed_table(tab);
    Place listed = table == view->ptx || !link.source.file ? link.ptx : link.source;
    table_select(tab->table, line_table_row(table, listed));
    bool in_ptx = table == view->ptx || profile_is_ptx(view->profile, tab->selected_file);
    line_plots_show(tab->plots, in_ptx ? view->ptx : view->source, view->column,
                    in_ptx ? link.ptx : link.source);
}

static void keep_selection(SourceTab *tab, Place place)
{
    set_string(&tab->selected_file, place.file);
    tab->selected_line = place.line;
}

static void select_line(void *data, Place place)
{
    SourceTab *tab = data;
    if (!tab->view || place_equal(place, selection(tab)))
        return;
    keep_selection(tab, place);
    show_selection(tab);
}

static void on_row_chosen(void *tab, const void *row)
{
    select_line(tab, ((const LineRow *)row)->place);
}

static void on_file_chosen(void *data, const char *file)
{
    SourceTab *tab = data;
    select_line(tab, line_view_hottest(tab->view, file));
}

/* ---- Building ------------------------------------------------------------------------------- */

static void clear(void *data)
{
    SourceTab *tab = data;
    table_reset(tab->table);
    code_pane_set_values(tab->source.code, NULL, -1);
    code_pane_set_values(tab->ptx.code, NULL, -1);
    line_plots_show(tab->plots, NULL, -1, (Place){0});
    g_clear_pointer(&tab->view, line_view_free);
}

static void build(void *data)
{
    SourceTab *tab = data;
    unsigned current = session_current(tab->session);
    const Run *run = session_run(tab->session, current);
    const Profile *profile = session_profile(tab->session, current);
    tab->choice.in_range =
        session_range(tab->session, &tab->choice.first_cycle, &tab->choice.last_cycle);
    const LineView *view = tab->view = line_view_new(run, profile, &tab->choice);

    source_bar_show(tab->bar, run, view);
    widgets_set_note(tab->missing, view->problem ? view->problem : profile_missing(profile));
    gtk_label_set_text(tab->title,
                       view->column >= 0 ? view->source->columns[view->column].title : "Source");
    gtk_widget_set_visible(tab->body, profile_main_ptx(profile) != NULL);
    gtk_widget_set_visible(tab->source.box, profile_sources(profile)->len > 0);
    fill_table(tab);
    if (!line_view_has(view, selection(tab)))
        keep_selection(tab, line_view_hottest(view, NULL));
    show_selection(tab);
}

static void rebuild(void *data)
{
    SourceTab *tab = data;
    if (!tab->view)
        return;
    clear(tab);
    build(tab);
}

static void on_range_changed(GtkWidget *widget)
{
    SourceTab *tab = tab_of(widget);
    double first, last;
    if (session_range(tab->session, &first, &last) && !tab->choice.in_range)
        set_string(&tab->choice.statistic, RANGE_COLUMN);
    tab->choice.in_range = session_range(tab->session, &first, &last);
    lazy_page_invalidate(widget);
}

void source_tab_show_line(GtkWidget *widget, Place place)
{
    SourceTab *tab = tab_of(widget);
    if (!lazy_page_ensure_built(widget))
        return;
    if (!line_view_has(tab->view, place) && tab->view->kernel) {
        set_string(&tab->choice.kernel, NULL);
        rebuild(tab);
    }
    code_pane_mark(tab->source.code, 0, NULL);
    code_pane_mark(tab->ptx.code, 0, NULL);
    keep_selection(tab, place);
    show_selection(tab);
}

void source_tab_show_statistic(GtkWidget *widget, const char *kernel, int launch,
                               const char *column)
{
    SourceTab *tab = tab_of(widget);
    set_string(&tab->choice.kernel, kernel);
    set_string(&tab->choice.statistic, column);
    tab->choice.launch = launch;
    tab->choice.measure = MEASURE_SUM;
    tab->choice.level = LINES_USER;
    lazy_page_invalidate(widget);
}

/* ---- The widgets ---------------------------------------------------------------------------- */

static GtkWidget *side_new(SourceTab *tab, CodeSide *side, const char *name, const char *tooltip)
{
    side->files = combo_new(tooltip, on_file_chosen, tab);
    side->summary = widgets_label("", NULL);
    gtk_label_set_ellipsize(GTK_LABEL(side->summary), PANGO_ELLIPSIZE_END);
    side->code = code_pane_new(name, select_line, tab);
    GtkWidget *bar = containers_toolbar(side->files, side->summary, NULL);
    gtk_widget_set_margin_top(bar, 0);
    side->box =
        widgets_column(0, bar, gtk_separator_new(GTK_ORIENTATION_HORIZONTAL), side->code, NULL);
    return side->box;
}

static GtkToggleButton *option_new(SourceTab *tab, const char *label)
{
    GtkWidget *button = gtk_check_button_new_with_label(label);
    g_signal_connect_swapped(button, "toggled", G_CALLBACK(rebuild), tab);
    return GTK_TOGGLE_BUTTON(button);
}

static GtkWidget *listing_new(SourceTab *tab)
{
    tab->ptx_rows = option_new(tab, "List PTX lines");
    tab->all_columns = option_new(tab, "All statistics");
    tab->table = table_new("lines", on_row_chosen, FALSE, tab);
    tab->calls = widgets_note("dim-label");
    g_object_set(tab->calls, "wrap", FALSE, "ellipsize", PANGO_ELLIPSIZE_END, "margin-bottom", 0,
                 NULL);
    return widgets_column(0,
                          containers_toolbar(GTK_WIDGET(tab->ptx_rows),
                                             GTK_WIDGET(tab->all_columns), tab->calls, NULL),
                          tab->table, NULL);
}

GtkWidget *source_tab_new(Session *session, GtkLabel *title)
{
    SourceTab *tab = g_new(SourceTab, 1);
    *tab = (SourceTab){
        .session = session, .choice = {.launch = -1, .level = LINES_USER}, .title = title};
    tab->bar = source_bar_new(session, &tab->choice, rebuild, tab);
    tab->missing = widgets_note("warning");
    tab->plots = line_plots_new(select_line, tab);
    GtkWidget *code = containers_paned(GTK_ORIENTATION_HORIZONTAL, 0.55,
                                       side_new(tab, &tab->source, "source-code", "Source file"),
                                       side_new(tab, &tab->ptx, "ptx-code", "PTX file"));
    GtkWidget *below =
        containers_paned(GTK_ORIENTATION_HORIZONTAL, 0.68, listing_new(tab), tab->plots);
    tab->body = containers_paned(GTK_ORIENTATION_VERTICAL, 0.6, code, below);
    GtkWidget *widget = widgets_column(0, tab->bar, tab->missing, tab->body, NULL);
    g_object_set_data_full(G_OBJECT(widget), "source-tab", tab, tab_free);
    lazy_page_attach(widget, session, clear, build, tab);
    g_signal_connect_object(session, "range-changed", G_CALLBACK(on_range_changed), widget,
                            G_CONNECT_SWAPPED);
    return widget;
}
