/* source_bar.h: the controls with which a tab of the Source page chooses its lines and statistic.
 */
#pragma once

#include <gtk/gtk.h>

#include "logparse/analysis/source/line_view.h"
#include "visualizer/ui/session/session.h"

typedef void SourceBarHandler(void *data);

/* The bar edits `choice`, then calls `changed`. */
GtkWidget *source_bar_new(Session *session, LineChoice *choice, SourceBarHandler *changed,
                          void *data);

/* Makes the controls show what the view holds. */
void source_bar_show(GtkWidget *widget, const Run *run, const LineView *view);
