/* source_page.h: the Source page, a row of pages.def. */
#pragma once

#include <gtk/gtk.h>

#include "visualizer/ui/session/session.h"

GtkWidget *source_page_new(Session *session);
