/* derived.h: a series by its name or expression, and the metrics derived from a log's. */
#pragma once

#include "logparse/series/series.h"

/* Named expressions that mean the same for our logs and GPGPU-Sim's (derived.def): "gpu_ipc",
 * "gpu_occupancy_pct", "l1_miss_pct", "l2_miss_pct", "l2_misses", "dram_utilization_pct"... */
typedef struct derived_metric {
    const char *name, *unit, *group, *meaning;
    const char *formulas; /* alternatives, separated by ';' */
} DerivedMetric;

/* The DerivedMetrics that this run has the data for. Free the array, but not its items. */
GPtrArray *derived_metrics(const Run *run);

/* Computes the first of the formulas that the run has the data for, with counts in
 * FORM_PER_SAMPLE. NULL if there is none. */
Series *series_from_formulas(const Run *run, const DerivedMetric *derived);

/* `text` is a tag, an AerialVision name, a derived metric (see above), "CFLog" for all SMs, or an
 * expression (expression.h). The error for an unknown name suggests the nearest. */
Series *series_new(const Run *run, const char *text, SeriesForm form, GError **error);
