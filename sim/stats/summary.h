/* summary.h: each kernel's totals, for the table that ends a run. */
#pragma once

#include "sim/config/config.h"
#include "sim/stats/report.h"

typedef struct summary Summary;

Summary *summary_new(const Config *config);
void summary_free(Summary *summary);

void summary_add(Summary *summary, const LaunchReport *launch);

/* The kernels that took longest, first; empty if none ran. The caller frees it. */
char *summary_format(const Summary *summary);
