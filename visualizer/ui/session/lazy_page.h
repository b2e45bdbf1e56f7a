/* lazy_page.h: keeps a widget in step with the session's runs, doing no work while it is hidden. */
#pragma once

#include <gtk/gtk.h>

#include "visualizer/ui/session/session.h"

typedef void LazyPageCallback(void *data);

/* When the runs change, `drop` lets go of every pointer into them at once. `build` follows when the
 * widget is next on show, if a run is open. */
void lazy_page_attach(GtkWidget *widget, Session *session, LazyPageCallback *clear,
                      LazyPageCallback *build, void *data);

/* Builds now if that is due, shown or not. False if no run is open. */
bool lazy_page_ensure_built(GtkWidget *widget);

/* Acts as if the runs had changed. */
void lazy_page_invalidate(GtkWidget *widget);
