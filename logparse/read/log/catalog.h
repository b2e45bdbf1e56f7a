/* catalog.h: what is known about tags before a log is read.
 *
 * It starts with GPGPU-Sim's tags (tags.def). A user's variables.txt, and then a run's own
 * run.json, add to those and override them.
 */
#pragma once

#include "logparse/model/run.h"

/* A hash table from a tag, in any letter case, to a Metric that has no values. */
typedef GHashTable Catalog;

Catalog *catalog_new(void);

/* The entry for a tag, to fill in; made if there is none. */
Metric *catalog_entry(Catalog *catalog, const char *tag);

/* Adds the tags of an AerialVision variables.txt. */
bool catalog_read_variables(Catalog *catalog, const char *path, GError **error);

/* A new, empty metric for a tag met in a log. *known says whether its shape can be relied on. */
Metric *catalog_describe(Catalog *catalog, const char *tag, bool *known);

/* A GPGPU-Sim log does not name its version, so this infers from its values what differs between
 * versions: whether the L2 tags are cumulative, and the labels of bins. */
void catalog_infer_version(Run *run);
