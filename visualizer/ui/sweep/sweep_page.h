/* sweep_page.h: the Sweep page, a row of pages.def. */
#pragma once

#include <gtk/gtk.h>

#include "visualizer/ui/session/session.h"

GtkWidget *sweep_page_new(Session *session);
