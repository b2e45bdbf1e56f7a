/* gpgpusim.h: translates a gpgpusim.config into our options. config_load calls this.
 *
 * The file is read as changes to the built-in GPU of its compute capability, one for each row of
 * gpgpusim.def. A few of its options set how the run is made instead. All the others are ignored,
 * and listed in the settings' `remarks`.
 */
#pragma once

#include "sim/config/gpgpusim_settings.h"

#define GPGPUSIM_CONFIG "gpgpusim.config"
#define GPGPUSIM_LINES "gpgpu_inst_stats.txt"

GpgpusimSettings *gpgpusim_read(const char *text, const char *path, GError **error);
