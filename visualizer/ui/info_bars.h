/* info_bars.h: the bars under the header that show loading, with a way to cancel, and problems. */
#pragma once

#include <gtk/gtk.h>

#include "visualizer/ui/session/session.h"

GtkWidget *info_bars_new(Session *session);
