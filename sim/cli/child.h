/* child.h: running a command with the simulator's CUDA libraries in place of NVIDIA's. */
#pragma once

#include "sim/runtime/process/settings.h"

/* The path of the simulator's library, which the caller frees. */
char *child_library(GError **error);

/* The environment for such a command, which the caller frees. */
char **child_environment(const Settings *settings, GError **error);

/* Runs the file at `path` on warpsim's own stdin and stderr, and on `output` for its stdout, and
 * sets the status that waitpid gave. Meanwhile, signals that would end warpsim go to the command.
 */
bool child_run(const char *path, char **arguments, char **environment, int output, int *status,
               GError **error);
