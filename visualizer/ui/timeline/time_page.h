/* time_page.h: the Timeline page: tabs of plots, between the metric list and the settings. */
#pragma once

#include <gtk/gtk.h>

#include "visualizer/plot/layout/layout.h"
#include "visualizer/ui/session/session.h"

GtkWidget *time_page_new(Session *session);

/* Shows the layout in a new tab, and takes ownership of it. */
void time_page_open_layout(GtkWidget *page, Layout *layout);
