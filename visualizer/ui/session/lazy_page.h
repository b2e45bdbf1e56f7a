/* lazy_page.h: rebuilds a page when the session's runs change, but only once the page is visible.
 */
#pragma once

#include <gtk/gtk.h>

#include "visualizer/ui/session/session.h"

typedef void LazyPageCallback(void *data);

/* When the runs change, `clear` is called at once, and must drop every pointer into them. `build`
 * is called when the widget is next mapped, if a run is open. */
void lazy_page_attach(GtkWidget *widget, Session *session, LazyPageCallback *clear,
                      LazyPageCallback *build, void *data);

/* Builds the page now if it is out of date, even if it is hidden. False if no run is open. */
bool lazy_page_ensure_built(GtkWidget *widget);

/* Acts as if the runs had changed. */
void lazy_page_invalidate(GtkWidget *widget);
