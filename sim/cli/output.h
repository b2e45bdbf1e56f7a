/* output.h: the run folder before the program starts, and after it has ended. */
#pragma once

#include "sim/runtime/process/settings.h"

/* The absolute path of the run folder: `wanted`, or if that is NULL a new one named after
 * `program`. Fails if something is in the way. Only a run is ever overwritten. The caller frees the
 * path. */
char *output_choose(const char *wanted, const char *program, bool overwrite, GError **error);

/* Makes the chosen folder, or removes the run that is in it. */
bool output_open(const Settings *settings, GError **error);

/* Removes an opened folder in which nothing was run. */
void output_abandon(const Settings *settings);

/* Waits for every process that is still writing. Then marks the runs that were left unfinished as
 * failed, or writes an empty run if there is none. `ending` describes how the command ended, and
 * `succeeded` is whether it ended without error. */
bool output_close(const Settings *settings, const char *ending, bool succeeded, GError **error);
