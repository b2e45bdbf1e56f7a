/* kernels_page.h: the Kernels page, a row of pages.def. */
#pragma once

#include <gtk/gtk.h>

#include "visualizer/ui/session/session.h"

GtkWidget *kernels_page_new(Session *session);
