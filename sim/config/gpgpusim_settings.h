/* gpgpusim_settings.h: what a gpgpusim.config asks for, in our own terms. gpgpusim.h reads one. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct translated_option {
    const char *key; /* of options.def */
    char *value, *place;
} TranslatedOption;

typedef struct gpgpusim_settings {
    const char *base;     /* the name of a built-in GPU */
    GArray *translations; /* of TranslatedOption, to apply to that GPU */
    char *remarks;        /* what was ignored or approximated, for the user; or NULL */

    uint32_t sms_per_cluster;
    bool functional, flush_caches, visualizer;
    uint64_t interval, max_cycles; /* each 0 if it is not stated */
    char *line_statistics;         /* the file to write them to, or NULL if they are turned off */
} GpgpusimSettings;

void gpgpusim_settings_free(GpgpusimSettings *gpgpusim);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GpgpusimSettings, gpgpusim_settings_free)
