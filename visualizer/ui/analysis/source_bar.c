/* source_bar.c: drop-down lists of kernels, launches and statistics. */
#include "visualizer/ui/analysis/source_bar.h"

#include <math.h>

#include "logparse/base/names.h"
#include "logparse/base/quantity.h"
#include "visualizer/plot/draw/scale.h"
#include "visualizer/ui/widgets/combo.h"
#include "visualizer/ui/widgets/containers.h"
#include "visualizer/ui/widgets/set_string.h"

/* The launch menu is capped, as any launch can be reached from the Kernels page. A menu of
 * statistics gets three columns from MENU_COLUMNS_FROM items on. */
enum { MAX_LAUNCHES = 200, MENU_COLUMNS_FROM = 24 };

typedef struct source_bar {
    LineChoice *choice;
    SourceBarHandler *changed;
    void *data;
    GtkWidget *kernel, *launch, *measure, *statistic, *divisor, *level, *range;
} SourceBar;

static void on_kernel(void *data, const char *id)
{
    SourceBar *bar = data;
    set_string(&bar->choice->kernel, *id ? id : NULL);
    bar->choice->launch = -1;
    bar->changed(bar->data);
}

static void on_launch(void *data, const char *id)
{
    SourceBar *bar = data;
    bar->choice->launch = combo_id_to_number(id);
    bar->changed(bar->data);
}

static void on_measure(void *data, const char *id)
{
    SourceBar *bar = data;
    bar->choice->measure = combo_id_to_number(id);
    bar->changed(bar->data);
}

static void on_statistic(void *data, const char *id)
{
    SourceBar *bar = data;
    set_string(&bar->choice->statistic, id);
    bar->changed(bar->data);
}

static void on_divisor(void *data, const char *id)
{
    SourceBar *bar = data;
    set_string(&bar->choice->divisor, id);
    bar->changed(bar->data);
}

static void on_level(void *data, const char *id)
{
    SourceBar *bar = data;
    bar->choice->level = combo_id_to_number(id);
    bar->changed(bar->data);
}

static GtkWidget *range_button_new(Session *session)
{
    GtkWidget *button =
        g_object_new(GTK_TYPE_BUTTON, "image",
                     gtk_image_new_from_icon_name("window-close-symbolic", GTK_ICON_SIZE_BUTTON),
                     "always-show-image", TRUE, "image-position", GTK_POS_RIGHT, "no-show-all",
                     TRUE, "tooltip-text", "Clear the selected time", NULL);
    g_signal_connect_swapped(button, "clicked", G_CALLBACK(session_clear_range), session);
    return button;
}

GtkWidget *source_bar_new(Session *session, LineChoice *choice, SourceBarHandler *changed,
                          void *data)
{
    SourceBar *bar = g_new(SourceBar, 1);
    *bar =
        (SourceBar){.choice = choice,
                    .changed = changed,
                    .data = data,
                    .kernel = combo_new("Kernel", on_kernel, bar),
                    .launch = combo_new("Launch", on_launch, bar),
                    .measure = combo_new("How a source line's PTX lines combine", on_measure, bar),
                    .statistic = combo_new("Statistic", on_statistic, bar),
                    .divisor = combo_new("Divisor", on_divisor, bar),
                    .level = combo_new("Where inlined code counts", on_level, bar),
                    .range = range_button_new(session)};
    GtkWidget *widget = containers_toolbar(bar->kernel, bar->launch, bar->measure, bar->statistic,
                                           bar->divisor, bar->level, bar->range, NULL);
    g_object_set_data_full(G_OBJECT(widget), "source-bar", bar, g_free);
    return widget;
}

static void show_kernels(const SourceBar *bar, const LineView *view)
{
    const GPtrArray *kernels = profile_kernels(view->profile);
    g_autoptr(GPtrArray) options = combo_items_new();
    if (kernels->len > 0)
        combo_items_add(options, "", "All kernels");
    for (unsigned i = 0; i < kernels->len; i++) {
        g_autofree char *name = kernel_brief(kernels->pdata[i]);
        combo_items_add(options, kernels->pdata[i], name);
    }
    combo_set_items(bar->kernel, options, view->kernel ? view->kernel : "");
}

static void show_launches(const SourceBar *bar, const Run *run, const LineView *view)
{
    g_autoptr(GPtrArray) options = combo_items_new();
    const Kernel *kernel = view->kernel ? run_kernel(run, view->kernel) : NULL;
    if (kernel && kernel->launches->len > 1 && profile_has_launches(view->profile)) {
        combo_items_add_numbered(options, -1, "All launches");
        for (int i = 0, listed = 0; i < (int)run->launches->len; i++) {
            const Launch *launch = run->launches->pdata[i];
            if (!g_str_equal(launch->kernel, view->kernel) ||
                (listed++ >= MAX_LAUNCHES && i != view->launch))
                continue;
            g_autofree char *title = g_strdup_printf("Launch %d", i);
            combo_items_add_numbered(options, i, title);
        }
    }
    combo_set_numbered_items(bar->launch, options, view->launch);
}

/* Counters that are 0 on every line are left out, except for the active one. */
static void show_columns(GtkWidget *choice, const LineTable *table, const char *active,
                         const char *prefix)
{
    g_autoptr(GPtrArray) options = combo_items_new();
    unsigned count = 0;
    for (unsigned i = 0; active && i < table->n_columns; i++) {
        const LineColumn *column = &table->columns[i];
        if (g_str_equal(column->name, RATIO_COLUMN) ||
            (column->largest == 0 && !g_str_equal(column->name, active)))
            continue;
        g_autofree char *title = g_strconcat(prefix, column->title, NULL);
        combo_items_add(options, column->name, title);
        count++;
    }
    combo_set_items(choice, options, active);
    gtk_combo_box_set_wrap_width(GTK_COMBO_BOX(choice), count >= MENU_COLUMNS_FROM ? 3 : 1);
}

static void show_measures(const SourceBar *bar, const LineView *view)
{
    g_autoptr(GPtrArray) measures = combo_items_new(), levels = combo_items_new();
    if (view->statistic) {
        combo_items_add_numbered(measures, MEASURE_SUM, "Sum");
        combo_items_add_numbered(measures, MEASURE_MAXIMUM, "Max");
        combo_items_add_numbered(measures, MEASURE_RATIO, "Ratio");
    }
    if (profile_has_inlining(view->profile)) {
        combo_items_add_numbered(levels, LINES_USER, "Inlined: in your own code");
        combo_items_add_numbered(levels, LINES_SOURCE, "Inlined: where written");
        combo_items_add_numbered(levels, LINES_CALLERS, "Inlined: in the kernel");
    }
    combo_set_numbered_items(bar->measure, measures, bar->choice->measure);
    combo_set_numbered_items(bar->level, levels, bar->choice->level);
}

void source_bar_show(GtkWidget *widget, const Run *run, const LineView *view)
{
    const SourceBar *bar = g_object_get_data(G_OBJECT(widget), "source-bar");
    const LineChoice *choice = bar->choice;
    show_kernels(bar, view);
    show_launches(bar, run, view);
    show_measures(bar, view);
    show_columns(bar->statistic, view->source, view->statistic, "");
    show_columns(bar->divisor, view->source,
                 choice->measure == MEASURE_RATIO ? view->divisor : NULL, "÷ ");
    g_autofree char *range =
        g_strdup_printf("Cycles %s to %s ", quantity_exact(round(choice->first_cycle)).text,
                        quantity_exact(round(choice->last_cycle)).text);
    gtk_button_set_label(GTK_BUTTON(bar->range), range);
    gtk_widget_set_visible(bar->range, choice->in_range);
}
