/* range_report.h: the statistics of everything plotted, over a selected time. */
#pragma once

#include "visualizer/plot/timeline/timeline.h"

typedef enum range_statistic {
    RANGE_MIN,
    RANGE_MEAN,
    RANGE_MAX,
    RANGE_DEVIATION,
    RANGE_TOTAL,
    RANGE_STATISTICS
} RangeStatistic;

typedef struct range_line {
    char *name, *unit;
    bool detail;                         /* a row of the nearest non-detail line above */
    double statistics[RANGE_STATISTICS]; /* NAN where there is none, as for the total of a ratio */
} RangeLine;

/* Returns RangeLines for the samples whose midpoint lies within `time`. If there is none, it uses
 * the sample at the middle of `time`. */
GArray *range_report(const Timeline *timeline, Span time);

/* "GPU-busy cycles 1,000 to 3,500 (2,500)" */
char *range_title(const Timeline *timeline, Span time);
