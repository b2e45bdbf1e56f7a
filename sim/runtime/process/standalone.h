/* standalone.h: the settings of a process that loads our library without `warpsim run`.
 *
 * As with GPGPU-Sim, they come from gpgpusim.config in the working directory, and the run's results
 * are left there.
 */
#pragma once

#include "sim/runtime/process/settings.h"

/* The default settings, with one thread. Takes ownership of `config`. The caller sets the folder
 * and the command. */
Settings *settings_default(Config *config);

/* If the config came from a gpgpusim.config, applies that file's run options, such as its cycle
 * limit, and prints the warnings about the file. */
void settings_take_gpgpusim(Settings *settings);

/* The settings for the running program, from the gpgpusim.config in its working directory. */
Settings *settings_standalone(GError **error);

/* Names the run after another program, whose kernels this process is about to run. */
void settings_name_after(Settings *settings, const char *program);
