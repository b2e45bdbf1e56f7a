/* axis.h: where each sample and launch of a run lies along the x axis of a plot.
 *
 * Runs are compared by giving them axes on which equal x means the same moment in their work.
 */
#pragma once

#include "logparse/series/series.h"

typedef enum axis_kind {
    AXIS_BUSY_CYCLES,  /* cycles in which a kernel ran: the gaps between kernels are cut out */
    AXIS_TRUE_CYCLES,  /* cycles since the program started */
    AXIS_KERNELS,      /* cycles, padded so that the same launch starts at the same x in all runs */
    AXIS_INSTRUCTIONS, /* thread instructions completed */
} AxisKind;

typedef struct axis {
    AxisKind kind;
    size_t samples;
    double *start, *end; /* of each sample: start[s] <= end[s] <= start[s + 1] */
    double length;       /* the axis runs from 0 to here */
    GArray *knots;       /* private: the map between cycles and x */
} Axis;

/* The axis of one run on its own. A log without instruction counts gets busy cycles in place of
 * AXIS_INSTRUCTIONS, and says so in `kind`. */
Axis *axis_new(const Run *run, AxisKind kind);

/* An Axis for each run, aligned with each other. The array owns them. */
GPtrArray *axes_align(Run *const *runs, size_t count, AxisKind kind);

void axis_free(Axis *axis);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Axis, axis_free)

/* "GPU-busy cycles" and so on, to label the axis with. */
const char *axis_title(AxisKind kind);

/* Between a cycle of the run, such as a launch's or a copy's start, and x. */
double axis_position(const Axis *axis, double cycle);
double axis_cycle(const Axis *axis, double x);

/* The first sample that ends after x, or `samples`. If its start is after x too, x is in a gap. */
size_t axis_sample_at(const Axis *axis, double x);

/* Splits x0..x1 into `count` equal buckets, such as pixels, and writes the count + 1 edges that
 * series_buckets() takes: edges[i] is axis_sample_at() the left side of bucket i. */
void axis_buckets(const Axis *axis, double x0, double x1, size_t count, size_t *edges);

/* `series`, which lies on `from`, with a value for each sample of `to`: the mean of the samples
 * that overlap it, or if additive their overlapping shares. NAN where none does. */
Series *series_resample(const Series *series, const Axis *from, const Axis *to);

/* other - base, on the base's axis, for the rows whose labels both have. */
Series *series_difference(const Series *base, const Axis *base_axis, const Series *other,
                          const Axis *other_axis);
