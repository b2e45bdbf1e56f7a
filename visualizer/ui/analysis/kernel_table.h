/* kernel_table.h: filling a table (table.h) with a run's kernels, or with its launches. */
#pragma once

#include <gtk/gtk.h>

#include "logparse/analysis/kernel/kernel_stats.h"

/* Each row's item is one of the KernelStats. A last row shows `whole`, unless it would repeat the
 * only kernel. */
void kernel_table_list_kernels(GtkWidget *table, const GPtrArray *kernels,
                               const KernelStats *whole);

/* Each row's item is a Launch. */
void kernel_table_list_launches(GtkWidget *table, const Run *run);
