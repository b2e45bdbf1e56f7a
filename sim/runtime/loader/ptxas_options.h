/* ptxas_options.h: what the options that a build gave ptxas mean for lowering. */
#pragma once

#include "sim/ptx/ir/options.h"

/* Sets the members of `options` that ptxas's command line decides, and warns of each word that
 * would change its code and that lowering does not follow. */
void ptxas_options_read(const char *line, LowerOptions *options);
