/* follower.h: keeps a widget in step with the session's runs, doing no work while it is hidden. */
#pragma once

#include <gtk/gtk.h>

#include "visualizer/ui/session/session.h"

typedef void FollowerStep(void *data);

/* When the runs change, `drop` lets go of every pointer into them at once. `build` follows when the
 * widget is next on show, if a run is open. */
void follower_attach(GtkWidget *widget, Session *session, FollowerStep *drop, FollowerStep *build,
                     void *data);

/* Builds now if that is due, shown or not. False if no run is open. */
bool follower_catch_up(GtkWidget *widget);

/* Acts as if the runs had changed. */
void follower_invalidate(GtkWidget *widget);
