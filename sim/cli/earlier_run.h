/* earlier_run.h: the run that --overwrite replaces.
 *
 * Its files wait in a hidden folder inside the run folder until the new run has ended, so that they
 * can be put back. Only what warpsim wrote is moved. The user's files stay where they are, and so
 * does a copy of a source that has been edited, or that the new command may read.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Whether the folder's run.json is warpsim's, and not some other program's. */
bool earlier_run_recognize(const char *folder);

/* Moves the folder's run out of the way of the one that `command` is about to write. */
bool earlier_run_set_aside(const char *folder, char *const *command, GError **error);

bool earlier_run_is_set_aside(const char *folder);
bool earlier_run_restore(const char *folder, GError **error);
bool earlier_run_discard(const char *folder, GError **error);
