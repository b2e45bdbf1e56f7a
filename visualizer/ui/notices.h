/* notices.h: the bars under the header that show loading, with a way to cancel, and problems. */
#pragma once

#include <gtk/gtk.h>

#include "visualizer/ui/session/session.h"

GtkWidget *notices_new(Session *session);
