/* track.h: the numbers behind one plot of one run. */
#pragma once

#include "visualizer/plot/layout/layout.h"
#include "visualizer/plot/timeline/dataset.h"

/* Reference-counted: free with track_unref. */
typedef struct track {
    Series *series;   /* all the plot's metrics, row after row; NULL if one is missing */
    char *missing;    /* why there is no series */
    bool joined;      /* the rows come from several metrics */
    bool rate;        /* the values are counts per cycle */
    GPtrArray *files; /* of a CFLog by source line; otherwise NULL */

    /* Caches, filled on first use. */
    Series *envelope;
    Series *bands[32]; /* indexed by log2 of the band size */
} Track;

/* Counts become rates per cycle unless the plot sets a form. CFLog stays per sample, unless it must
 * be `comparable` with other runs, whose sample interval may differ. */
Track *track_new(const Dataset *dataset, const Plot *plot, bool comparable);

/* Returns `other` minus `base`, at the base's samples. */
Track *track_difference(const Track *base, const Axis *base_axis, const Track *other,
                        const Axis *other_axis);

void track_unref(void *track);

/* The envelope of the stacked rows, as two rows: the sum of the positive values, and the sum of the
 * negative ones. */
enum { ENVELOPE_TOP, ENVELOPE_BOTTOM };
const Series *track_envelope(Track *track);

/* Downsamples the rows, for when there are more rows than pixels. Each band of `size` rows becomes
 * one row, with the value of largest magnitude. `size` is a power of two. */
const Series *track_bands(Track *track, size_t size);

/* The SM, channel, bin or line number that a row stands for. */
unsigned track_row_number(const Track *track, size_t row);

/* The PTX or source line that a CFLog row stands for. For other tracks, its file is NULL. */
Place track_row_place(const Track *track, size_t row, const Profile *profile);
