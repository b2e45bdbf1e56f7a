/* output.h: the run folder before the program starts, and after it has ended. */
#pragma once

#include "sim/runtime/process/settings.h"

/* The absolute path of the run folder: `wanted`, or if that is NULL a new one named after
 * `program`. Fails if something is in the way. Only a run is ever overwritten. The caller frees the
 * path. */
char *output_choose(const char *wanted, const char *program, bool overwrite, GError **error);

/* Makes the chosen folder if need be, and keeps any other warpsim out of it. */
bool output_reserve(const Settings *settings, GError **error);

/* Clears the reserved folder for the new run. Any run that is there is kept until output_close. */
bool output_start(const Settings *settings, GError **error);

/* Does both, where nothing needs to be prepared in between. */
bool output_open(const Settings *settings, GError **error);

/* Leaves a reserved folder, in which nothing was run, as it was before. */
void output_abandon(const Settings *settings);

/* Waits for every process that is still writing. Then marks the runs that were left unfinished as
 * failed. If there is none, it writes an empty run, or after a failure puts the earlier run back.
 * `ending` describes how the command ended, and `succeeded` is whether it ended without error. */
bool output_close(const Settings *settings, const char *ending, bool succeeded, GError **error);
