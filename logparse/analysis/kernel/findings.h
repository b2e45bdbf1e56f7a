/* findings.h: what limits a kernel and which lines cost most, in plain words.
 *
 * Each finding comes from a rule over counters that applies to any kernel. A rule whose counters
 * the run lacks stays silent. All text is plain, not markup.
 */
#pragma once

#include "logparse/analysis/kernel/kernel_stats.h"

typedef struct finding {
    Place place;        /* `file` is NULL for a finding about the whole kernel */
    char *text;         /* "transpose.cu:14: 32 sectors per store where 4 would do; 71% of ..." */
    const char *advice; /* what usually helps, unless an earlier finding said it; or NULL */
    const char *column; /* the line table's column that shows it, or NULL */
} Finding;

/* The Findings: first what limits the kernel, or what is missing to tell; then its lines, the worst
 * first; then what else is wrong with it as a whole. They live no longer than `stats`. */
GPtrArray *findings_new(const KernelStats *stats);
