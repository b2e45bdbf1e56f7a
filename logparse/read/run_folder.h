/* run_folder.h: read the run.json of a folder that warpsim wrote (docs/run-folder.md). */
#pragma once

#include "logparse/read/log/catalog.h"

#define RUN_MANIFEST "run.json"
#define RUN_LOG "intervals.log.gz"

/* The newest format that this version reads. */
enum { RUN_FORMAT = 1 };

/* Reads run->files.manifest: the status, the GPU, the config, the log's tags (into `catalog`), the
 * launches and the paths of the folder's other files. Then it sets *changed and renews *last_stamp.
 * Does nothing if the file still has *last_stamp, which is NULL on the first call. */
bool run_folder_read(Run *run, Catalog *catalog, char **last_stamp, bool *changed, GError **error);

/* Warns if the log ends before the last launch does. A log that was cut between two samples
 * looks whole by itself. Call this once the samples have their times. */
void run_folder_check_log(Run *run);
