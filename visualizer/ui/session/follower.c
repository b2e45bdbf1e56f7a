/* follower.c: defers a page's work until it is mapped. */
#include "visualizer/ui/session/follower.h"

typedef struct follower {
    Session *session;
    FollowerStep *drop, *build;
    void *data;
    bool built;
} Follower;

static Follower *follower_of(GtkWidget *widget)
{
    return g_object_get_data(G_OBJECT(widget), "follower");
}

bool follower_catch_up(GtkWidget *widget)
{
    Follower *follower = follower_of(widget);
    if (!follower->built && session_count(follower->session) > 0) {
        follower->built = true;
        follower->build(follower->data);
    }
    return follower->built;
}

static void let_go(GtkWidget *widget)
{
    Follower *follower = follower_of(widget);
    if (follower->built)
        follower->drop(follower->data);
    follower->built = false;
}

void follower_invalidate(GtkWidget *widget)
{
    let_go(widget);
    if (gtk_widget_get_mapped(widget))
        follower_catch_up(widget);
}

void follower_attach(GtkWidget *widget, Session *session, FollowerStep *drop, FollowerStep *build,
                     void *data)
{
    Follower *follower = g_new(Follower, 1);
    *follower = (Follower){session, drop, build, data, false};
    g_object_set_data_full(G_OBJECT(widget), "follower", follower, g_free);
    g_signal_connect_object(session, "runs-changed", G_CALLBACK(follower_invalidate), widget,
                            G_CONNECT_SWAPPED);
    g_signal_connect_after(widget, "map", G_CALLBACK(follower_catch_up), NULL);
    g_signal_connect(widget, "destroy", G_CALLBACK(let_go), NULL);
}
