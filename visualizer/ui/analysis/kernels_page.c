/* kernels_page.c: the Kernels page: a table of kernels or launches, and for the one selected its
 * findings, limits, memory chart and roofline. */
#include "visualizer/ui/analysis/kernels_page.h"

#include <math.h>

#include "logparse/analysis/findings/findings.h"
#include "logparse/base/names.h"
#include "logparse/base/quantity.h"
#include "visualizer/plot/charts/kernel_charts.h"
#include "visualizer/ui/analysis/kernel_table.h"
#include "visualizer/ui/session/lazy_page.h"
#include "visualizer/ui/widgets/canvas.h"
#include "visualizer/ui/widgets/containers.h"
#include "visualizer/ui/widgets/set_string.h"
#include "visualizer/ui/widgets/table.h"
#include "visualizer/ui/widgets/widgets.h"

enum { MAX_ROWS_IN_SIGHT = 7, MIN_WIDTH_FOR_PAIRS = 1100 };

typedef struct kernels_page {
    Session *session;
    char *kernel; /* selected; NULL for the costliest */
    int launch;   /* -1 for all of the kernel's */

    const Run *run;
    const Profile *profile;
    GPtrArray *kernels;      /* KernelStats */
    KernelStats *whole;      /* all kernels together */
    KernelStats *one_launch; /* or NULL */
    ChartedKernel charted;   /* its `stats` are one of the above */
    GPtrArray *findings;

    GtkWidget *summary, *table, *details, *notice, *heading, *list;
    GtkToggleButton *by_launch;
} KernelsPage;

static void page_free(void *data)
{
    KernelsPage *page = data;
    g_free(page->kernel);
    g_free(page);
}

/* ---- Findings and charts -------------------------------------------------------------------- */

static GtkWidget *finding_row_new(const Profile *profile, const Finding *finding, bool leading)
{
    GtkWidget *text = widgets_note(leading ? "heading" : NULL), *advice = widgets_note("dim-label");
    GtkWidget *code = widgets_note("code");
    g_object_set(code, "wrap", FALSE, "ellipsize", PANGO_ELLIPSIZE_END, "halign", GTK_ALIGN_START,
                 NULL);
    g_autofree char *line =
        g_strdup(finding->place.file ? profile_line_text(profile, finding->place) : "");
    widgets_set_note(text, finding->text);
    widgets_set_note(code, g_strstrip(g_strdelimit(line, "\t", ' ')));
    g_autofree char *detail = finding_detail(finding);
    widgets_set_note(advice, detail);
    GtkWidget *words = widgets_column(0, text, code, advice, NULL);
    gtk_widget_set_hexpand(words, TRUE);
    GtkWidget *arrow = finding->place.file
                           ? gtk_image_new_from_icon_name("go-next-symbolic", GTK_ICON_SIZE_BUTTON)
                           : NULL;
    GtkWidget *content = containers_toolbar(words, arrow, NULL);
    g_object_set(content, "margin-top", 4, "margin-bottom", 0, NULL);
    GtkWidget *row =
        g_object_new(GTK_TYPE_LIST_BOX_ROW, "child", content, "activatable", arrow != NULL,
                     "tooltip-text", arrow ? "Go to this line" : NULL, NULL);
    gtk_widget_show_all(row);
    return row;
}

static void on_finding_activated(KernelsPage *page, GtkListBoxRow *row)
{
    const Finding *finding = page->findings->pdata[gtk_list_box_row_get_index(row)];
    session_show_statistic(page->session,
                           page->charted.stats->whole ? NULL : page->charted.stats->kernel,
                           page->launch, finding->column);
    session_show_line(page->session, finding->place);
}

static void clear_details(KernelsPage *page)
{
    widgets_destroy_children(page->list);
    g_clear_pointer(&page->findings, g_ptr_array_unref);
    g_clear_pointer(&page->one_launch, kernel_stats_free);
    page->charted.stats = NULL;
    gtk_widget_queue_draw(page->details);
}

static const KernelStats *selected_kernel(const KernelsPage *page)
{
    if (g_strcmp0(page->kernel, page->whole->kernel) == 0)
        return page->whole;
    const KernelStats *costliest = NULL;
    for (unsigned i = 0; i < page->kernels->len; i++) {
        const KernelStats *stats = page->kernels->pdata[i];
        if (g_strcmp0(stats->kernel, page->kernel) == 0)
            return stats;
        if (!costliest || stats->cycles > fmax(costliest->cycles, 0))
            costliest = stats;
    }
    return costliest ? costliest : page->whole;
}

static void show_details(KernelsPage *page)
{
    clear_details(page);
    g_autoptr(GError) error = NULL;
    if (page->launch >= 0)
        page->one_launch = kernel_stats_of_launch(page->run, page->profile, page->launch, &error);
    page->charted.stats = page->one_launch ? page->one_launch : selected_kernel(page);
    const char *full = page->charted.stats->kernel;
    g_autofree char *name = kernel_brief(full);
    g_autofree char *heading = page->one_launch
                                   ? g_strdup_printf("Findings: %s, launch %d", name, page->launch)
                                   : g_strdup_printf("Findings: %s", name);
    gtk_label_set_text(GTK_LABEL(page->heading), heading);
    gtk_widget_set_tooltip_text(page->heading, g_str_equal(name, full) ? NULL : full);
    widgets_set_note(page->notice,
                     error ? error->message : kernel_stats_missing(page->charted.stats));

    page->findings = findings_new(page->charted.stats);
    for (unsigned i = 0; i < page->findings->len; i++)
        gtk_container_add(GTK_CONTAINER(page->list),
                          finding_row_new(page->profile, page->findings->pdata[i], i == 0));
}

static void on_row_chosen(void *data, const void *item)
{
    KernelsPage *page = data;
    unsigned index;
    bool is_launch = g_ptr_array_find(page->run->launches, item, &index);
    page->launch = is_launch ? (int)index : -1;
    set_string(&page->kernel,
               is_launch ? ((const Launch *)item)->kernel : ((const KernelStats *)item)->kernel);
    show_details(page);
}

/* ---- The page ------------------------------------------------------------------------------- */

static void clear(void *data)
{
    KernelsPage *page = data;
    table_reset(page->table);
    clear_details(page);
    g_clear_pointer(&page->kernels, g_ptr_array_unref);
    g_clear_pointer(&page->whole, kernel_stats_free);
}

static void show_summary(const KernelsPage *page)
{
    const Run *run = page->run;
    g_autoptr(GString) text = g_string_new(run_kind_name(run->kind));
    if (run->gpu.name)
        g_string_append_printf(text, "  ·  %s", run->gpu.name);
    if (run->gpu.sms > 0)
        g_string_append_printf(text, "  ·  %s SMs", quantity_count(run->gpu.sms).text);
    if (run->gpu.clock_mhz > 0)
        g_string_append_printf(text, " at %s MHz", quantity_count(round(run->gpu.clock_mhz)).text);
    if (run->command)
        g_string_append_printf(text, "  ·  %s", run->command);
    gtk_label_set_text(GTK_LABEL(page->summary), text->str);
}

static void build(void *data)
{
    KernelsPage *page = data;
    page->run = session_run(page->session, session_current(page->session));
    page->profile = session_profile(page->session, session_current(page->session));
    page->kernels = kernel_stats_list(page->run, page->profile);
    page->charted.all = page->kernels;
    page->whole = kernel_stats_of_run(page->run, page->profile);
    bool by_launch = gtk_toggle_button_get_active(page->by_launch);
    if (!by_launch || page->launch >= (int)page->run->launches->len)
        page->launch = -1;
    if (by_launch)
        kernel_table_list_launches(page->table, page->run);
    else
        kernel_table_list_kernels(page->table, page->kernels, page->whole);
    table_show(page->table, NULL);
    table_fit(page->table, MAX_ROWS_IN_SIGHT);
    show_summary(page);
    show_details(page);
    table_select(page->table, page->launch >= 0 ? page->run->launches->pdata[page->launch]
                                                : page->charted.stats);
}

/* Selects the single launch only if the kernel has several, and doing so does not lose its
 * statistics by line. Otherwise it selects the kernel as a whole. */
static void on_show_kernel(GtkWidget *widget, const char *kernel, int launch)
{
    KernelsPage *page = g_object_get_data(G_OBJECT(widget), "kernels-page");
    unsigned current = session_current(page->session);
    const Profile *profile = session_profile(page->session, current);
    const Kernel *all = kernel ? run_kernel(session_run(page->session, current), kernel) : NULL;
    bool by_launch =
        launch >= 0 && (!all || (all->launches->len > 1 &&
                                 (profile_has_launches(profile) || !profile_has_lines(profile))));
    gtk_toggle_button_set_active(page->by_launch, by_launch);
    set_string(&page->kernel, kernel);
    page->launch = launch;
    lazy_page_invalidate(widget);
}

/* Gives the findings pane the same background as the charts around it. */
static gboolean paint_background(GtkWidget *widget, cairo_t *cr)
{
    color_set(cr, canvas_theme(widget)->background);
    cairo_paint(cr);
    return GDK_EVENT_PROPAGATE;
}

static GtkWidget *findings_pane_new(KernelsPage *page)
{
    page->heading = widgets_label("", "heading");
    gtk_label_set_ellipsize(GTK_LABEL(page->heading), PANGO_ELLIPSIZE_MIDDLE);
    page->notice = widgets_note("warning");
    page->list = g_object_new(GTK_TYPE_LIST_BOX, "name", "findings", "selection-mode",
                              GTK_SELECTION_NONE, NULL);
    g_signal_connect_swapped(page->list, "row-activated", G_CALLBACK(on_finding_activated), page);
    GtkWidget *pane =
        widgets_column(0, containers_toolbar(page->heading, NULL), page->notice, page->list, NULL);
    widgets_add_class(page->list, "plain");
    g_signal_connect(pane, "draw", G_CALLBACK(paint_background), NULL);
    return pane;
}

static GtkWidget *chart_new(KernelsPage *page, const char *name, KernelChart chart)
{
    Drawing drawing = kernel_chart_drawing(chart, &page->charted);
    GtkWidget *canvas = canvas_new(name, drawing.draw, drawing.data);
    gtk_widget_set_size_request(canvas, -1, (int)drawing.height);
    return canvas;
}

/* One page that scrolls, so that no chart is squeezed until it cannot be read. */
static GtkWidget *details_new(KernelsPage *page)
{
    GtkWidget *above = containers_adaptive_pair(
        findings_pane_new(page), chart_new(page, "limits", CHART_LIMITS), MIN_WIDTH_FOR_PAIRS);
    GtkWidget *below =
        containers_adaptive_pair(chart_new(page, "memory-chart", CHART_MEMORY),
                                 chart_new(page, "roofline", CHART_ROOFLINE), MIN_WIDTH_FOR_PAIRS);
    gtk_widget_set_vexpand(below, TRUE);
    gtk_widget_set_vexpand(gtk_grid_get_child_at(GTK_GRID(below), 0, 0), TRUE);
    page->details =
        widgets_column(0, above, gtk_separator_new(GTK_ORIENTATION_HORIZONTAL), below, NULL);
    return g_object_new(GTK_TYPE_SCROLLED_WINDOW, "hscrollbar-policy", GTK_POLICY_NEVER,
                        "overlay-scrolling", FALSE, "child", page->details, NULL);
}

GtkWidget *kernels_page_new(Session *session)
{
    KernelsPage *page = g_new(KernelsPage, 1);
    *page = (KernelsPage){.session = session, .launch = -1};
    page->table = table_new("kernels", on_row_chosen, FALSE, page);
    page->summary = widgets_label("", "dim-label");
    g_object_set(page->summary, "hexpand", TRUE, "ellipsize", PANGO_ELLIPSIZE_END, NULL);
    GtkWidget *by_launch = gtk_check_button_new_with_label("List every launch");
    page->by_launch = GTK_TOGGLE_BUTTON(by_launch);

    GtkWidget *widget = gtk_paned_new(GTK_ORIENTATION_VERTICAL);
    gtk_paned_pack1(
        GTK_PANED(widget),
        widgets_column(0, containers_toolbar(page->summary, by_launch, NULL), page->table, NULL),
        FALSE, FALSE);
    gtk_paned_pack2(GTK_PANED(widget), details_new(page), TRUE, FALSE);
    g_object_set_data_full(G_OBJECT(widget), "kernels-page", page, page_free);
    lazy_page_attach(widget, session, clear, build, page);
    g_signal_connect_swapped(by_launch, "toggled", G_CALLBACK(lazy_page_invalidate), widget);
    g_signal_connect_object(session, "show-kernel", G_CALLBACK(on_show_kernel), widget,
                            G_CONNECT_SWAPPED);
    return widget;
}
