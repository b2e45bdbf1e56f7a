/* metric_list.h: the open runs' metrics by group, under an entry for a search or an expression. */
#pragma once

#include <gtk/gtk.h>

#include "visualizer/plot/timeline/metric_index.h"
#include "visualizer/ui/session/session.h"

/* `join` means add the metric to the chosen plot, rather than make a new plot. */
typedef void MetricPicked(void *data, const MetricEntry *entry, bool join);

GtkWidget *metric_list_new(Session *session, MetricPicked *picked, void *data);
void metric_list_search(GtkWidget *list);
