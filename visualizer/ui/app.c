/* app.c: checks the options, connects to the display, and runs GTK's main loop. */
#include "visualizer/ui/app.h"

#include <errno.h>
#include <glib/gstdio.h>

#include "visualizer/plot/layout/layout_file.h"
#include "visualizer/ui/window.h"

typedef struct start {
    const ViewOptions *options;
    Layout *layout;
} Start;

static void on_activate(GtkApplication *application, const Start *start)
{
    window_prepare_application(application);
    window_new(application, start->options, start->layout);
}

bool app_run(const ViewOptions *options, GError **error)
{
    for (const char *const *path = options->paths; path && *path; path++)
        if (g_access(*path, R_OK) != 0)
            return logparse_fail(error, LOGPARSE_ERROR_READ, "%s: %s", *path, g_strerror(errno));

    g_autoptr(Layout) layout = options->layout ? layout_find(options->layout, error) : NULL;
    if (options->layout && !layout)
        return false;

    /* The desktop finds warpscope.desktop by the program's name. GTK must not set the locale, so
     * that numbers always have a decimal point. */
    g_set_prgname("warpscope");
    gtk_disable_setlocale();
    if (!gtk_init_check(NULL, NULL)) {
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_CONNECTED,
                    "cannot open a display; `warpscope plot` and `warpscope report` need none");
        return false;
    }
    g_autoptr(GtkApplication) application = gtk_application_new(NULL, G_APPLICATION_NON_UNIQUE);
    Start start = {options, g_steal_pointer(&layout)};
    g_signal_connect(application, "activate", G_CALLBACK(on_activate), &start);
    g_application_run(G_APPLICATION(application), 0, NULL);
    return true;
}
