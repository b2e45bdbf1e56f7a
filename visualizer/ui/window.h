/* window.h: the main window: a header bar over the pages of pages.def. */
#pragma once

#include <gtk/gtk.h>

#include "visualizer/plot/layout/layout.h"
#include "visualizer/ui/view_options.h"

/* Sets up what the windows of a registered application share: keys, style and icon. */
void window_prepare_application(GtkApplication *application);

/* Shows a window, which starts to load the options' runs. It takes `layout`, which may be NULL for
 * the overview. */
GtkWidget *window_new(GtkApplication *application, const ViewOptions *options, Layout *layout);
