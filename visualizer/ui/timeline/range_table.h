/* range_table.h: the statistics of the selected time, under the plots. */
#pragma once

#include <gtk/gtk.h>

#include "visualizer/plot/timeline/timeline.h"

/* Its buttons use the "timeline" actions. */
GtkWidget *range_table_new(void);

/* Hides the table if `time` is NULL. */
void range_table_show(GtkWidget *table, const Timeline *timeline, const Span *time);
