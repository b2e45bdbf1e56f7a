/* gpgpusim_settings.c: frees the settings. */
#include "sim/config/gpgpusim_settings.h"

void gpgpusim_settings_free(GpgpusimSettings *gpgpusim)
{
    g_array_unref(gpgpusim->translations);
    g_free(gpgpusim->remarks);
    g_free(gpgpusim->line_statistics);
    g_free(gpgpusim);
}
