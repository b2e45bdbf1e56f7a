/* nsight_table.h: Nsight Compute's CSV, as a value for each metric and launch.
 *
 * The raw page has a column for each metric, and the details page a row. A summary has a row too,
 * with the average over a kernel's launches, which the table treats as one launch.
 */
#pragma once

#include "logparse/model/run.h"

typedef struct nsight_table NsightTable;

NsightTable *nsight_table_new(void);
void nsight_table_free(NsightTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NsightTable, nsight_table_free)

/* Asks for a metric to be read. No others are, since many hold words rather than numbers. `name`
 * is what the file calls it: the metric's own name, or its label on the details page. */
void nsight_table_request(NsightTable *table, const char *name, const char *metric);

/* Reads run->path. Adds the launches with their names, streams and sizes, and the GPU's name. */
bool nsight_table_read(NsightTable *table, Run *run, GError **error);

/* How many of the program's launches one of the table's stands for: 1, unless it is a summary. */
unsigned nsight_table_invocations(const NsightTable *table, unsigned launch);

/* Doubles by launch, in base units; NAN where there is none. It may be shorter than the launches.
 * NULL if no launch has the metric. */
const GArray *nsight_table_values(const NsightTable *table, const char *metric);
