/* gains.h: the results of one launch's experiments, for run.json and for the console. */
#pragma once

#include "sim/explain/suspects.h"

#include <jansson.h>

typedef struct gains {
    uint64_t launch;
    const char *kernel, *symbol;
    Cycle cycles; /* with nothing made free */
    GArray *experiments;
} Gains;

/* Puts the largest gain first, and drops the experiments that have no result. */
void gains_sort(const Gains *gains);

json_t *gains_to_json(const Gains *gains);
void gains_describe(const Gains *gains, GString *text);
