/* lazy_page.c: defers a page's work until it is mapped. */
#include "visualizer/ui/session/lazy_page.h"

typedef struct lazy_page {
    Session *session;
    LazyPageCallback *clear, *build;
    void *data;
    bool built;
} LazyPage;

static LazyPage *lazy_page_of(GtkWidget *widget)
{
    return g_object_get_data(G_OBJECT(widget), "lazy-page");
}

bool lazy_page_ensure_built(GtkWidget *widget)
{
    LazyPage *lazy = lazy_page_of(widget);
    if (!lazy->built && session_count(lazy->session) > 0) {
        lazy->built = true;
        lazy->build(lazy->data);
    }
    return lazy->built;
}

static void clear_page(GtkWidget *widget)
{
    LazyPage *lazy = lazy_page_of(widget);
    if (lazy->built)
        lazy->clear(lazy->data);
    lazy->built = false;
}

void lazy_page_invalidate(GtkWidget *widget)
{
    clear_page(widget);
    if (gtk_widget_get_mapped(widget))
        lazy_page_ensure_built(widget);
}

void lazy_page_attach(GtkWidget *widget, Session *session, LazyPageCallback *clear,
                      LazyPageCallback *build, void *data)
{
    LazyPage *lazy = g_new(LazyPage, 1);
    *lazy = (LazyPage){session, clear, build, data, false};
    g_object_set_data_full(G_OBJECT(widget), "lazy-page", lazy, g_free);
    g_signal_connect_object(session, "runs-changed", G_CALLBACK(lazy_page_invalidate), widget,
                            G_CONNECT_SWAPPED);
    g_signal_connect_after(widget, "map", G_CALLBACK(lazy_page_ensure_built), NULL);
    g_signal_connect(widget, "destroy", G_CALLBACK(clear_page), NULL);
}
