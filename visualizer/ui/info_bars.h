/* info_bars.h: the bars under the header: loading progress with a Cancel button, and problems. */
#pragma once

#include <gtk/gtk.h>

#include "visualizer/ui/session/session.h"

GtkWidget *info_bars_new(Session *session);
