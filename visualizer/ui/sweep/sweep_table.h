/* sweep_table.h: a sweep's rows in a table (table.h), whose items are SweepRows. */
#pragma once

#include <gtk/gtk.h>

#include "logparse/read/sweep.h"

/* The keys that vary, then `metric` with bars, the headline metrics, and what went wrong. */
void sweep_table_fill(GtkWidget *table, const Sweep *sweep, const GPtrArray *rows, unsigned metric);
