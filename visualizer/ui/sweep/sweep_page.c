/* sweep_page.c: a sweep's plot over its table. It reads the sweep in the background, follows it as
 * runs finish, and has the session open the rows that the user picks. */
#include "visualizer/ui/sweep/sweep_page.h"

#include "logparse/analysis/sweep/rows.h"
#include "logparse/base/quantity.h"
#include "visualizer/plot/charts/sweep_chart.h"
#include "visualizer/plot/draw/ruler.h"
#include "visualizer/ui/sweep/sweep_table.h"
#include "visualizer/ui/widgets/canvas.h"
#include "visualizer/ui/widgets/combo.h"
#include "visualizer/ui/widgets/containers.h"
#include "visualizer/ui/widgets/set_string.h"
#include "visualizer/ui/widgets/table.h"

enum { FOLLOW_MS = 1000, MIN_PLOT_HEIGHT = 180 };

typedef struct sweep_page {
    Session *session;
    GtkWidget *metric_combo, *key_combo, *relative, *logarithmic, *filter, *open_button;
    GtkWidget *status, *fault, *canvas, *table;

    Sweep *sweep; /* or NULL, and then so are `rows` and `curves` */
    char *metric, *key;
    GPtrArray *rows; /* those that pass the filter */
    Curves *curves;
    SweepChart chart; /* its `selected` mirrors the table's selection */

    GCancellable *reading; /* or NULL */
    bool is_refresh;       /* the read in progress reloads the open sweep */
    guint follow_timer;
    const char *destination; /* the page to show once the runs have loaded, or NULL */
} SweepPage;

static SweepPage *page_of(GtkWidget *widget)
{
    return g_object_get_data(G_OBJECT(widget), "page");
}

static bool is_on(GtkWidget *button)
{
    return gtk_toggle_button_get_active(GTK_TOGGLE_BUTTON(button));
}

/* ---- The selection -------------------------------------------------------------------------- */

static void on_selection_changed(void *data)
{
    SweepPage *page = data;
    g_autoptr(GPtrArray) rows = table_selected_items(page->table);
    g_hash_table_remove_all(page->chart.selected);
    for (unsigned i = 0; i < rows->len; i++)
        g_hash_table_add(page->chart.selected, rows->pdata[i]);
    g_autofree char *label = rows->len > 1    ? g_strdup_printf("Compare %u Runs", rows->len)
                             : rows->len == 1 ? g_strdup("Open Run")
                                              : g_strdup("Select Runs to Compare");
    gtk_button_set_label(GTK_BUTTON(page->open_button), label);
    gtk_widget_set_sensitive(page->open_button, rows->len > 0);
    gtk_widget_queue_draw(page->canvas);
}

static void show_selection(SweepPage *page, bool scroll)
{
    table_select_items(page->table, page->chart.selected, scroll);
    on_selection_changed(page);
}

/* Opens the selected rows' runs in place of those that are open. The top row is the baseline. */
static void open_selection(void *data)
{
    SweepPage *page = data;
    g_autoptr(GPtrArray) rows = table_selected_items(page->table);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < rows->len; i++) {
        g_autoptr(GError) error = NULL;
        g_ptr_array_add(paths, sweep_run_path(page->sweep, rows->pdata[i], &error));
        if (error) {
            g_signal_emit_by_name(page->session, "problem", error->message);
            return;
        }
    }
    if (rows->len == 0)
        return;
    page->destination = NULL;
    session_cancel(page->session);
    while (session_count(page->session) > 0)
        session_close(page->session, session_count(page->session) - 1);
    /* Several runs are titled by how they differ from each other, and a single run by how it
     * differs from the rest of the sweep. */
    const GPtrArray *among = rows->len > 1 ? rows : page->sweep->rows;
    g_auto(GStrv) titles = sweep_row_titles(page->sweep, among, NULL);
    for (unsigned i = 0, place = 0; i < rows->len; i++)
        if (g_ptr_array_find((GPtrArray *)among, rows->pdata[i], &place))
            session_open_as(page->session, paths->pdata[i], titles[place]);
    page->destination = rows->len > 1 ? "compare" : "kernels";
}

static void on_loading(GtkWidget *widget)
{
    SweepPage *page = page_of(widget);
    double fraction;
    if (!page->destination || session_loading(page->session, &fraction))
        return;
    if (session_count(page->session) > 0)
        session_show_page(page->session, page->destination);
    page->destination = NULL;
}

/* ---- The plot ------------------------------------------------------------------------------- */

static void draw(cairo_t *cr, const Theme *theme, double width, double height, void *data)
{
    SweepPage *page = data;
    page->chart.curves = page->curves;
    page->chart.logarithmic = is_on(page->logarithmic);
    if (page->curves)
        sweep_chart_draw(cr, theme, width, height, &page->chart);
}

static gboolean on_press(G_GNUC_UNUSED GtkWidget *canvas, GdkEventButton *event, SweepPage *page)
{
    const SweepHitBox *hit_box = sweep_chart_hit_box_at(&page->chart, event->x, event->y);
    if (event->button != GDK_BUTTON_PRIMARY)
        return GDK_EVENT_PROPAGATE;
    bool adding = event->state & (GDK_CONTROL_MASK | GDK_SHIFT_MASK);
    if (event->type != GDK_BUTTON_PRESS) {
        if (hit_box && !adding && event->type == GDK_2BUTTON_PRESS)
            open_selection(page);
        return GDK_EVENT_STOP;
    }
    if (!adding)
        g_hash_table_remove_all(page->chart.selected);
    if (hit_box && !g_hash_table_remove(page->chart.selected, hit_box->point->row))
        g_hash_table_add(page->chart.selected, (void *)hit_box->point->row);
    show_selection(page, true);
    return GDK_EVENT_STOP;
}

static gboolean on_tooltip(G_GNUC_UNUSED GtkWidget *canvas, int x, int y,
                           G_GNUC_UNUSED gboolean by_keyboard, GtkTooltip *tooltip, SweepPage *page)
{
    const SweepHitBox *hit_box = sweep_chart_hit_box_at(&page->chart, x, y);
    if (!hit_box)
        return FALSE;
    const char *at = hit_box->point->row->keys[sweep_find_key(page->sweep, page->key, NULL)];
    g_autofree char *text =
        g_strdup_printf("%s\n%s = %s\n%s: %s", hit_box->curve->title, page->key, *at ? at : "–",
                        page->curves->y_title, quantity_exact(hit_box->point->value).text);
    gtk_tooltip_set_text(tooltip, g_strchug(text));
    return TRUE;
}

static void forget_plot(SweepPage *page)
{
    g_array_set_size(page->chart.hit_boxes, 0);
    g_clear_pointer(&page->curves, curves_free);
}

static void replot(SweepPage *page)
{
    forget_plot(page);
    if (page->sweep)
        page->curves = curves_new(page->sweep, page->rows,
                                  (CurveQuery){sweep_find_metric(page->sweep, page->metric, NULL),
                                               sweep_find_key(page->sweep, page->key, NULL),
                                               is_on(page->relative)});
    gtk_widget_queue_draw(page->canvas);
}

/* ---- What is on show ------------------------------------------------------------------------ */

/* An invalid filter, such as a half-typed one, shows its error and lets every row pass. */
static void apply_filter(SweepPage *page)
{
    const char *text = gtk_entry_get_text(GTK_ENTRY(page->filter));
    g_auto(GStrv) terms = NULL;
    g_autoptr(GError) error = NULL;
    g_clear_pointer(&page->rows, g_ptr_array_unref);
    if (!text[strspn(text, " ")] || g_shell_parse_argv(text, NULL, &terms, &error))
        page->rows = sweep_select(page->sweep, (const char *const *)terms, &error);
    if (!page->rows)
        page->rows = sweep_select(page->sweep, NULL, NULL);
    widgets_set_note(page->fault, error ? error->message : NULL);

    g_autofree char *status = sweep_status_text(page->sweep);
    g_autofree char *shown = g_strdup_printf("; %u pass the filter", page->rows->len);
    g_autofree char *line = g_strdup_printf("%s: %s%s", page->sweep->name, status,
                                            page->rows->len < page->sweep->rows->len ? shown : "");
    gtk_label_set_text(GTK_LABEL(page->status), line);
}

static void refill(SweepPage *page)
{
    if (!page->sweep)
        return;
    apply_filter(page);
    /* Filling the table clears its selection, and the handler then empties chart.selected. So swap
     * in a scratch set while it is filled. */
    GHashTable *selected = page->chart.selected;
    g_autoptr(GHashTable) meanwhile = page->chart.selected = g_hash_table_new(NULL, NULL);
    sweep_table_fill(page->table, page->sweep, page->rows,
                     sweep_find_metric(page->sweep, page->metric, NULL));
    page->chart.selected = selected;
    show_selection(page, false);
    replot(page);
}

static void on_metric_chosen(void *page, const char *name)
{
    set_string(&((SweepPage *)page)->metric, name);
    refill(page);
}

static void on_key_chosen(void *page, const char *name)
{
    set_string(&((SweepPage *)page)->key, name);
    replot(page);
}

static void fill_combos(SweepPage *page)
{
    const Sweep *sweep = page->sweep;
    g_autoptr(GArray) telling = sweep_shown_keys(sweep);
    g_autoptr(GPtrArray) metrics = combo_items_new(), keys = combo_items_new();
    for (unsigned i = 0; i < sweep->metrics->len; i++)
        combo_items_add(metrics, sweep_column(sweep->metrics, i)->name,
                        sweep_column(sweep->metrics, i)->name);
    bool key_stays = false;
    for (unsigned i = 0; i < telling->len; i++) {
        const char *name = sweep_column(sweep->keys, g_array_index(telling, unsigned, i))->name;
        combo_items_add(keys, name, name);
        key_stays |= g_strcmp0(name, page->key) == 0;
    }
    if (!page->metric || sweep_find_metric(sweep, page->metric, NULL) < 0)
        set_string(&page->metric, sweep_column(sweep->metrics, 0)->name);
    if (!key_stays)
        set_string(&page->key, sweep_column(sweep->keys, curves_default_key(sweep))->name);
    combo_set_items(page->metric_combo, metrics, page->metric);
    combo_set_items(page->key_combo, keys, page->key);
}

/* ---- Reading -------------------------------------------------------------------------------- */

/* Carries the selection over to a reloaded sweep, matching rows by their folders. */
static void carry_selection(SweepPage *page, const Sweep *next)
{
    g_autoptr(GHashTable) folders = g_hash_table_new(g_str_hash, g_str_equal);
    GHashTableIter selected;
    g_hash_table_iter_init(&selected, page->chart.selected);
    for (void *row; g_hash_table_iter_next(&selected, &row, NULL);)
        g_hash_table_add(folders, (char *)((SweepRow *)row)->folder);
    g_hash_table_remove_all(page->chart.selected);
    for (unsigned i = 0; next && i < next->rows->len; i++)
        if (g_hash_table_contains(folders, ((SweepRow *)next->rows->pdata[i])->folder))
            g_hash_table_add(page->chart.selected, next->rows->pdata[i]);
}

/* Takes the sweep, which may be NULL. */
static void replace_sweep(SweepPage *page, Sweep *sweep)
{
    g_autoptr(Sweep) old = page->sweep;
    carry_selection(page, sweep);
    forget_plot(page);
    g_clear_pointer(&page->rows, g_ptr_array_unref);
    page->sweep = sweep;
    if (sweep) {
        fill_combos(page);
        refill(page);
    } else {
        table_reset(page->table);
    }
}

static void read_in_thread(GTask *task, G_GNUC_UNUSED void *widget, void *path,
                           G_GNUC_UNUSED GCancellable *cancellable)
{
    GError *error = NULL;
    Sweep *sweep = sweep_open(path, &error);
    if (sweep)
        g_task_return_pointer(task, sweep, (GDestroyNotify)sweep_free);
    else
        g_task_return_error(task, error);
}

static void on_read(GObject *widget, GAsyncResult *result, G_GNUC_UNUSED void *data)
{
    g_autoptr(GError) error = NULL;
    Sweep *sweep = g_task_propagate_pointer(G_TASK(result), &error);
    if (g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
        return;
    SweepPage *page = page_of(GTK_WIDGET(widget));
    g_clear_object(&page->reading);
    if (!sweep) {
        g_signal_emit_by_name(page->session, "problem", error->message);
        return;
    }
    replace_sweep(page, sweep);
    if (page->is_refresh)
        return;
    gtk_entry_set_text(GTK_ENTRY(page->filter), "");
    session_set_sweep(page->session, sweep->name);
    session_show_page(page->session, "sweep");
    g_signal_emit_by_name(page->session, "opened", sweep->folder);
}

static void stop_reading(SweepPage *page)
{
    g_cancellable_cancel(page->reading);
    g_clear_object(&page->reading);
}

static void read_sweep(GtkWidget *widget, const char *path, bool is_refresh)
{
    SweepPage *page = page_of(widget);
    stop_reading(page);
    page->reading = g_cancellable_new();
    page->is_refresh = is_refresh;
    g_autoptr(GTask) task = g_task_new(widget, page->reading, on_read, NULL);
    g_task_set_task_data(task, g_canonicalize_filename(path, NULL), g_free);
    g_task_run_in_thread(task, read_in_thread);
}

static void on_open_sweep(GtkWidget *widget, const char *path)
{
    read_sweep(widget, path, false);
}

static gboolean follow(void *widget)
{
    SweepPage *page = page_of(widget);
    if (page->sweep && !page->reading && session_is_following(page->session) &&
        sweep_check_for_change(page->sweep))
        read_sweep(widget, page->sweep->folder, true);
    return G_SOURCE_CONTINUE;
}

static void close_sweep(SweepPage *page)
{
    stop_reading(page);
    replace_sweep(page, NULL);
    session_set_sweep(page->session, NULL);
}

/* ---- The page ------------------------------------------------------------------------------- */

static void on_destroy(SweepPage *page)
{
    stop_reading(page);
    g_clear_handle_id(&page->follow_timer, g_source_remove);
    replace_sweep(page, NULL);
}

static void page_free(void *data)
{
    SweepPage *page = data;
    g_hash_table_unref(page->chart.selected);
    g_array_unref(page->chart.hit_boxes);
    g_free(page->metric);
    g_free(page->key);
    g_free(page);
}

static GtkWidget *check_new(SweepPage *page, const char *label, const char *tooltip)
{
    GtkWidget *check = gtk_check_button_new_with_label(label);
    gtk_widget_set_tooltip_text(check, tooltip);
    g_signal_connect_swapped(check, "toggled", G_CALLBACK(replot), page);
    return check;
}

static GtkWidget *plot_half_new(SweepPage *page)
{
    page->metric_combo = combo_new("Metric", on_metric_chosen, page);
    gtk_combo_box_set_wrap_width(GTK_COMBO_BOX(page->metric_combo), 4);
    page->key_combo = combo_new("Swept option", on_key_chosen, page);
    page->relative = check_new(page, "Relative", "Divide each curve by its first value");
    page->logarithmic = check_new(page, "Log scale", "A logarithmic y axis");
    page->status = widgets_label("", "dim-label");
    g_object_set(page->status, "hexpand", TRUE, "xalign", 1.0, "ellipsize", PANGO_ELLIPSIZE_START,
                 NULL);
    GtkWidget *close = widgets_icon_button("window-close-symbolic", "Close the sweep");
    g_signal_connect_swapped(close, "clicked", G_CALLBACK(close_sweep), page);

    page->canvas = canvas_new("sweep", draw, page);
    g_object_set(page->canvas, "expand", TRUE, "has-tooltip", TRUE, "height-request",
                 MIN_PLOT_HEIGHT, NULL);
    g_signal_connect(page->canvas, "button-press-event", G_CALLBACK(on_press), page);
    g_signal_connect(page->canvas, "query-tooltip", G_CALLBACK(on_tooltip), page);
    return widgets_column(0,
                          containers_toolbar(page->metric_combo, widgets_label("against", NULL),
                                             page->key_combo, page->relative, page->logarithmic,
                                             page->status, close, NULL),
                          page->canvas, NULL);
}

static GtkWidget *table_half_new(SweepPage *page)
{
    page->filter = g_object_new(GTK_TYPE_SEARCH_ENTRY, "name", "filter", "hexpand", TRUE,
                                "placeholder-text", "Filter by words, or by KEY=VALUE,VALUE", NULL);
    g_signal_connect_swapped(page->filter, "search-changed", G_CALLBACK(refill), page);
    page->open_button = widgets_button("", G_CALLBACK(open_selection), page);
    gtk_widget_set_tooltip_text(page->open_button,
                                "Ctrl-click adds a row or a point. The top row is the baseline");
    page->fault = widgets_note("warning");
    page->table = table_new("sweep-runs", NULL, FALSE, page);
    table_enable_multiselect(page->table, on_selection_changed, open_selection);
    return widgets_column(0, containers_toolbar(page->filter, page->open_button, NULL), page->fault,
                          page->table, NULL);
}

GtkWidget *sweep_page_new(Session *session)
{
    SweepPage *page = g_new(SweepPage, 1);
    *page = (SweepPage){.session = session,
                        .chart = {.selected = g_hash_table_new(NULL, NULL),
                                  .hit_boxes = g_array_new(FALSE, FALSE, sizeof(SweepHitBox))}};
    GtkWidget *widget =
        containers_paned(GTK_ORIENTATION_VERTICAL, 0.55, plot_half_new(page), table_half_new(page));
    g_object_set_data_full(G_OBJECT(widget), "page", page, page_free);
    g_signal_connect_swapped(widget, "destroy", G_CALLBACK(on_destroy), page);
    g_signal_connect_object(session, "open-sweep", G_CALLBACK(on_open_sweep), widget,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(session, "loading", G_CALLBACK(on_loading), widget, G_CONNECT_SWAPPED);
    page->follow_timer = g_timeout_add(FOLLOW_MS, follow, widget);
    return widget;
}
