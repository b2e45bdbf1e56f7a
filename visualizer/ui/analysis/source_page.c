/* source_page.c: the Source page: its tabs, and the dialog that chooses files by hand. */
#include "visualizer/ui/analysis/source_page.h"

#include "visualizer/ui/analysis/source_tab.h"
#include "visualizer/ui/widgets/widgets.h"

static Session *session_of(GtkWidget *page)
{
    return g_object_get_data(G_OBJECT(page), "session");
}

static GtkWidget *current_tab(GtkNotebook *page)
{
    return gtk_notebook_get_nth_page(page, gtk_notebook_get_current_page(page));
}

/* ---- Tabs ----------------------------------------------------------------------------------- */

static void add_tab(GtkWidget *page);

static void close_tab(GtkWidget *tab)
{
    GtkWidget *page = gtk_widget_get_parent(tab);
    gtk_widget_destroy(tab);
    if (gtk_notebook_get_n_pages(GTK_NOTEBOOK(page)) == 0)
        add_tab(page);
}

static void add_tab(GtkWidget *page)
{
    GtkWidget *title = g_object_new(GTK_TYPE_LABEL, "label", "Source", "max-width-chars", 32, NULL);
    GtkWidget *tab = source_tab_new(session_of(page), GTK_LABEL(title));
    GtkWidget *close = widgets_icon_button("window-close-symbolic", "Close this source tab");
    widgets_add_class(close, "flat");
    g_signal_connect_swapped(close, "clicked", G_CALLBACK(close_tab), tab);
    GtkWidget *label = widgets_row(4, title, close, NULL);
    widgets_add_class(label, "plot-tools");
    gtk_widget_show_all(label);
    gtk_widget_show_all(tab);
    GtkNotebook *notebook = GTK_NOTEBOOK(page);
    gtk_notebook_set_current_page(notebook, gtk_notebook_append_page(notebook, tab, label));
    gtk_notebook_set_tab_reorderable(notebook, tab, TRUE);
}

static void on_show_line(GtkNotebook *page, const char *file, unsigned line)
{
    source_tab_show_line(current_tab(page), (Place){file, line});
}

static void on_show_statistic(GtkNotebook *page, const char *kernel, int launch, const char *column)
{
    source_tab_show_statistic(current_tab(page), kernel, launch, column);
}

/* ---- Files chosen by hand ------------------------------------------------------------------- */

typedef enum file_role { STATISTICS, PTX, SOURCES, ROLES } FileRole;

static const struct {
    const char *label, *hint;
} roles[ROLES] = {
    [STATISTICS] = {"Statistics", "gpgpu_inst_stats.txt or lines.csv"},
    [PTX] = {"PTX", "The PTX that the statistics count lines of"},
    [SOURCES] = {"CUDA source",
                 "One or more files, with " G_SEARCHPATH_SEPARATOR_S " between them"},
};

static GtkEntry *entry_of(GtkWidget *dialog, FileRole role)
{
    return g_object_get_data(G_OBJECT(dialog), roles[role].label);
}

static const char *path_of(GtkWidget *dialog, FileRole role)
{
    const char *text = gtk_entry_get_text(entry_of(dialog, role));
    return *text ? text : NULL;
}

/* A source is added to the list; any other file replaces the one named. */
static void browse(GtkWidget *entry)
{
    g_autofree char *path =
        widgets_choose_file(entry, "Choose a File", GTK_FILE_CHOOSER_ACTION_OPEN, NULL);
    if (!path)
        return;
    GtkWidget *dialog = gtk_widget_get_toplevel(entry);
    const char *others =
        GTK_ENTRY(entry) == entry_of(dialog, SOURCES) ? path_of(dialog, SOURCES) : NULL;
    g_autofree char *text = g_strjoin(G_SEARCHPATH_SEPARATOR_S, path, others, NULL);
    gtk_entry_set_text(GTK_ENTRY(entry), text);
}

static void on_response(GtkWidget *dialog, int response, Session *session)
{
    g_auto(GStrv) sources =
        g_strsplit(gtk_entry_get_text(entry_of(dialog, SOURCES)), G_SEARCHPATH_SEPARATOR_S, -1);
    ProfileFiles files = {path_of(dialog, STATISTICS), path_of(dialog, PTX),
                          (const char *const *)sources};
    g_autoptr(GError) error = NULL;
    if (response == GTK_RESPONSE_ACCEPT && session_count(session) > 0 &&
        !session_choose_files(session, session_current(session), &files, &error))
        widgets_set_note(g_object_get_data(G_OBJECT(dialog), "problem"), error->message);
    else
        gtk_widget_destroy(dialog);
}

static void choose_files(GtkWidget *page)
{
    GtkWidget *dialog = gtk_dialog_new_with_buttons(
        "Files for This Run", GTK_WINDOW(gtk_widget_get_toplevel(page)),
        GTK_DIALOG_MODAL | GTK_DIALOG_DESTROY_WITH_PARENT | GTK_DIALOG_USE_HEADER_BAR, "_Cancel",
        GTK_RESPONSE_CANCEL, "_Use", GTK_RESPONSE_ACCEPT, NULL);
    gtk_dialog_set_default_response(GTK_DIALOG(dialog), GTK_RESPONSE_ACCEPT);
    GtkGrid *grid =
        g_object_new(GTK_TYPE_GRID, "margin", 12, "row-spacing", 6, "column-spacing", 10, NULL);
    for (FileRole role = 0; role < ROLES; role++) {
        GtkWidget *entry =
            g_object_new(GTK_TYPE_ENTRY, "placeholder-text", "As found in the run's folder",
                         "tooltip-text", roles[role].hint, "secondary-icon-name",
                         "document-open-symbolic", "secondary-icon-tooltip-text", "Browse",
                         "width-chars", 48, "hexpand", TRUE, "activates-default", TRUE, NULL);
        g_signal_connect(entry, "icon-release", G_CALLBACK(browse), NULL);
        g_object_set_data(G_OBJECT(dialog), roles[role].label, entry);
        gtk_grid_attach(grid, widgets_label(roles[role].label, NULL), 0, role, 1, 1);
        gtk_grid_attach(grid, entry, 1, role, 1, 1);
    }
    GtkWidget *problem = widgets_note("error");
    gtk_label_set_max_width_chars(GTK_LABEL(problem), 60);
    g_object_set_data(G_OBJECT(dialog), "problem", problem);
    gtk_grid_attach(grid, problem, 0, ROLES, 2, 1);
    gtk_container_add(GTK_CONTAINER(gtk_dialog_get_content_area(GTK_DIALOG(dialog))),
                      GTK_WIDGET(grid));
    g_signal_connect(dialog, "response", G_CALLBACK(on_response), session_of(page));
    gtk_widget_show_all(dialog);
}

/* ---- The page ------------------------------------------------------------------------------- */

static GtkWidget *actions_new(GtkWidget *page)
{
    GtkWidget *add = widgets_icon_button("tab-new-symbolic", "New source tab");
    GtkWidget *files = widgets_button("Choose Files…", G_CALLBACK(choose_files), page);
    widgets_add_class(add, "flat");
    widgets_add_class(files, "flat");
    g_signal_connect_swapped(add, "clicked", G_CALLBACK(add_tab), page);
    GtkWidget *actions = widgets_row(0, files, add, NULL);
    gtk_widget_show_all(actions);
    return actions;
}

GtkWidget *source_page_new(Session *session)
{
    GtkWidget *page =
        g_object_new(GTK_TYPE_NOTEBOOK, "scrollable", TRUE, "show-border", FALSE, NULL);
    g_object_set_data(G_OBJECT(page), "session", session);
    gtk_notebook_set_action_widget(GTK_NOTEBOOK(page), actions_new(page), GTK_PACK_END);
    add_tab(page);
    g_signal_connect_object(session, "show-line", G_CALLBACK(on_show_line), page,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(session, "show-statistic", G_CALLBACK(on_show_statistic), page,
                            G_CONNECT_SWAPPED);
    return page;
}
