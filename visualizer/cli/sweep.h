/* sweep.h: what `info` and `plot` do when their RUN is a sweep. Each returns an exit status. */
#pragma once

#include "visualizer/cli/command.h"

/* The runs that match `where` as a table; or with `catalogue`, the keys and metrics. */
int sweep_print(const char *path, const char *const *where, bool catalogue, GError **error);

/* The command line's options, unparsed. Any pointer may be NULL. */
typedef struct sweep_plot {
    const char *const *metrics; /* one panel each */
    const char *const *where;
    const char *against, *size;
    bool relative, logarithmic, dark;
} SweepPlot;

int sweep_plot(const char *path, const SweepPlot *plot, const char *output, GError **error);
