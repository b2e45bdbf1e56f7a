/* standalone.h: the settings of a process that warpsim did not start.
 *
 * As with GPGPU-Sim, they come from gpgpusim.config in the working directory, and the run's results
 * are left there.
 */
#pragma once

#include "sim/runtime/process/settings.h"

/* One thread, and no option. It takes over `config`, but the folder and the command are not set. */
Settings *settings_default(Config *config);

/* Takes the options of the run that a gpgpusim.config has, and prints the remarks on that file. */
void settings_take_gpgpusim(Settings *settings);

/* For the running program. */
Settings *settings_standalone(GError **error);

/* Names the run after another program, whose kernels this process is about to run. */
void settings_name_after(Settings *settings, const char *program);
