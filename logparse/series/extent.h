/* extent.h: the least, greatest and mean value over ranges of samples, without visiting them all.
 *
 * The first call on a row builds a pyramid of block summaries, in time linear in its samples.
 * After that a range costs its logarithm, so a redraw costs its pixels and not the run's length.
 * NAN values are passed over.
 */
#pragma once

#include "logparse/series/series.h"

typedef struct extent {
    double min, max; /* NAN if count is 0 */
    double sum;
    size_t count;
} Extent;

/* The exact extent of samples first <= s < end. */
Extent series_extent(const Series *series, size_t row, size_t first, size_t end);

/* For drawing: out[i] summarises samples edges[i] <= s < edges[i + 1], or the one sample edges[i]
 * where the two are equal, for i < count (see axis_buckets()). Where buckets are wide, their inner
 * edges move by a fraction of a bucket to whole blocks; every sample still lands in one. */
void series_buckets(const Series *series, size_t row, const size_t *edges, size_t count,
                    Extent *out);

/* What to tell the user about a selected range. */
typedef struct range_statistics {
    size_t samples; /* with a value */
    double cycles;  /* in those samples */
    double min, max;
    double mean, deviation; /* weighted by the samples' cycles, unless the series is additive */
    double sum;             /* of the values */
    double integral;        /* of value times cycles: for a rate, the count */
} RangeStatistics;

RangeStatistics series_statistics(const Run *run, const Series *series, size_t row, size_t first,
                                  size_t end);
