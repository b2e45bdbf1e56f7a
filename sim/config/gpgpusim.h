/* gpgpusim.h: what a gpgpusim.config means here. config_load reads one through this.
 *
 * It describes the known GPU of its compute capability, changed by the rows of gpgpusim.def. A few
 * of its options are about the run instead. All others are ignored, and listed in `remarks`.
 */
#pragma once

#include "sim/config/gpgpusim_settings.h"

#define GPGPUSIM_CONFIG "gpgpusim.config"
#define GPGPUSIM_LINES "gpgpu_inst_stats.txt"

GpgpusimSettings *gpgpusim_read(const char *text, const char *path, GError **error);
