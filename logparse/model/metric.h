/* metric.h: one tag of a log: what it means, and its values as they were written.
 *
 * To draw or compute with a metric, make a Series of it (series.h): that undoes the writer's
 * quirks. The values here are raw.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

#include "logparse/model/column.h"

/* 2^32: where a 32-bit counter wraps round to 0. */
#define WRAP 4294967296.0

typedef enum shape {
    SHAPE_SCALAR,    /* one value */
    SHAPE_VECTOR,    /* one line; a position is an SM, a slice or a channel */
    SHAPE_STACKED,   /* one line; a position is a bin */
    SHAPE_INDEXED,   /* a line `channel value` for each channel */
    SHAPE_INDEXED2D, /* a line `channel bank value` for each bank */
    SHAPE_GRID,      /* one line of banks, channel after channel */
    SHAPE_SPARSE,    /* one line of `row,value` */
    SHAPE_CFLOG,     /* one line of `ptx_line count`, and a tag for each SM */
} Shape;

typedef enum time_kind {
    TIME_INTERVAL,   /* a count for the sample; these add up */
    TIME_CUMULATIVE, /* a count since the program started */
    TIME_LAUNCH,     /* a count since the last launch */
    TIME_LEVEL,      /* the value at the sample's end */
    TIME_RATIO,      /* a mean over the sample */
} TimeKind;

/* One SM, bin, channel or bank of a metric. */
typedef struct metric_row {
    uint32_t index; /* the position, channel or sparse row */
    uint32_t bank;  /* 0 but in the two-dimensional shapes */
    Column values;  /* by sample; 0 where the log gave none */
} MetricRow;

/* One SM's CFLog, GPGPU-Sim's control-flow log: how much each PTX line ran in each sample. Few
 * lines run in any one sample, so it is a sparse matrix in compressed rows, with a (line, count)
 * pair for each entry. */
typedef struct line_counts {
    Column lines, counts; /* by pair */
    Column ends;          /* by sample: how many pairs there are up to its end */
    size_t pairs;
    size_t distinct_lines;
    uint32_t last_line;
} LineCounts;

typedef struct metric {
    /* No string is NULL; one that is not known is empty. */
    char *tag;     /* as the log spells it */
    char *alias;   /* AerialVision's name for it */
    char *unit;    /* of one value as written: "sectors", "%" */
    char *group;   /* the unit of the GPU: "SM", "L1", "L2", "DRAM"; "Other" for an unknown tag */
    char *meaning; /* a sentence without its full stop */
    char *per;     /* what a row stands for: "SM", "DRAM channel", "PTX line" */
    char **bins;   /* the first rows' labels, or NULL; use metric_row_label() */
    Shape shape;
    TimeKind time;
    unsigned sm;         /* SHAPE_CFLOG: the SM that it belongs to */
    unsigned columns;    /* SHAPE_GRID: banks in a channel */
    unsigned bin_stride; /* warps in each unlabelled bin, for labels such as "W32:64"; or 0 */
    bool wraps;          /* the writer keeps it in 32 bits */
    bool inner_bins;     /* SHAPE_INDEXED: the rows are bins of a stack */

    GArray *rows;        /* MetricRow, ascending by index and then bank */
    LineCounts cflog;    /* SHAPE_CFLOG has this, and no rows */
    size_t first_sample; /* the first in which the tag appears */
    size_t samples;      /* how many it appears in */
    double raw_sum;      /* of every value as written, without indices */
} Metric;

static inline const MetricRow *metric_row(const Metric *metric, size_t row)
{
    return &g_array_index(metric->rows, MetricRow, row);
}

/* "3" for SM 3, "2.11" for bank 11 of channel 2, "Idle" for a bin, "" for a scalar. */
char *metric_row_label(const Metric *metric, size_t row);

/* How many rows it has; for CFLog, how many PTX lines. */
size_t metric_width(const Metric *metric);

/* Whether the values are counts, which have rates and totals, rather than levels or ratios. */
bool metric_is_count(const Metric *metric);

bool metric_is_all_zero(const Metric *metric);

/* The words that run.json uses. */
const char *shape_name(Shape shape);
const char *time_kind_name(TimeKind time);

Metric *metric_new(const char *tag);
void metric_free(Metric *metric);
