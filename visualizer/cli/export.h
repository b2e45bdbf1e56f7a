/* export.h: the formats of `warpscope export`. docs/warpscope.md describes each. */
#pragma once

#include <stdio.h>

#include "logparse/series/series.h"

/* A run, and the series chosen from it. */
typedef struct exported_run {
    const Run *run;
    GPtrArray *series;
} ExportedRun;

/* `runs` holds ExportedRun. */
typedef void ExportFunction(FILE *file, const GArray *runs);

ExportFunction export_samples_csv, export_launches_csv, export_json, export_perfetto;
