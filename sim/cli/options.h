/* options.h: the command line of a command that simulates. */
#pragma once

#include "sim/runtime/process/settings.h"

/* Reads the options, and makes the operands the settings' `command`. Checks them, and
 * chooses the run folder, but changes no file. */
Settings *options_parse(GOptionContext *parser, char ***arguments, GError **error);

/* The operands among the arguments that GLib's parser has left: those after the command's name and
 * any "--". */
char **options_operands(char **arguments);

/* The cores that this process may run on. */
unsigned options_usable_cores(void);
