/* options.h: how to read a log. All zeros gives the defaults. */
#pragma once

#include <gio/gio.h>
#include <stdbool.h>

typedef struct log_options {
    GCancellable *cancellable; /* gives G_IO_ERROR_CANCELLED */
    /* Called now and then on the loading thread, with the share read so far, from 0 to 1. */
    void (*progress)(double fraction, void *data);
    void *progress_data;
    bool skip_cflog;
    /* A variables.txt; NULL for ~/.gpgpu_sim/aerialvision/variables.txt, if there is one. */
    const char *variables;
} LogOptions;
