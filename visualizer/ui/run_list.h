/* run_list.h: the header bar's button that names the current run and manages the open ones. */
#pragma once

#include <gtk/gtk.h>

#include "visualizer/ui/session/session.h"

GtkWidget *run_list_new(Session *session);
