/* dataset.h: a run as the subject of plots: with its source lines, and a title of its own. */
#pragma once

#include "logparse/model/run.h"
#include "logparse/read/source/profile.h"

typedef struct dataset {
    Run *run;
    Profile *profile; /* NULL if not loaded */
    char *title;
} Dataset;

/* Gives each Dataset of the array a short title that no other has. */
void datasets_assign_titles(GPtrArray *datasets);

/* Releases the three fields. */
void dataset_clear(Dataset *dataset);
