/* nsight.h: read what `ncu --csv` prints as a run that has launches and no samples.
 *
 * The details page, the raw page and summaries are read. Launches get the counters of nsight.def,
 * under the run folder's names, and follow each other without gaps, since the export has no start
 * times.
 */
#pragma once

#include "logparse/model/run.h"

bool nsight_recognize(const char *path);

/* Reads run->path. */
bool nsight_read(Run *run, GError **error);
