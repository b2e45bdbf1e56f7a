/* track.h: the numbers behind one plot of one run. */
#pragma once

#include "visualizer/plot/layout/layout.h"
#include "visualizer/plot/timeline/dataset.h"

/* Reference-counted: free with track_unref. */
typedef struct track {
    Series *series;   /* all the plot's metrics, row after row; NULL if one is missing */
    char *missing;    /* why there is no series */
    bool joined;      /* the rows come from several metrics */
    bool rate;        /* the values are counts for each cycle */
    GPtrArray *files; /* of a CFLog by source line; otherwise NULL */

    /* Made when first asked for. */
    Series *envelope;
    Series *bands[32]; /* by the logarithm of their size */
} Track;

/* Counts are per cycle unless the plot says otherwise; CFLog only if it must be `comparable`. */
Track *track_new(const Dataset *dataset, const Plot *plot, bool comparable);

/* `other` less `base`, on the base's axis. */
Track *track_difference(const Track *base, const Axis *base_axis, const Track *other,
                        const Axis *other_axis);

void track_unref(void *track);

/* The edges of the rows stacked: the sum of the positive values, and that of the negative ones. */
enum { ENVELOPE_TOP, ENVELOPE_BOTTOM };
const Series *track_envelope(Track *track);

/* For more rows than pixels: row r holds the values furthest from 0 among the `size` rows from
 * r * size on. `size` is a power of two. */
const Series *track_bands(Track *track, size_t size);

/* The SM, channel, bin or line number that a row stands for. */
unsigned track_row_number(const Track *track, size_t row);

/* The line of PTX or source that a CFLog's row stands for; nowhere for other tracks. */
Place track_row_place(const Track *track, size_t row, const Profile *profile);
