/* subject.h: a run as the subject of plots: with its source lines, and a title of its own. */
#pragma once

#include "logparse/model/run.h"
#include "logparse/read/source/profile.h"

typedef struct subject {
    Run *run;
    Profile *profile; /* NULL if not loaded */
    char *title;
} Subject;

/* Gives each Subject of the array a short title that no other has. */
void subjects_entitle(GPtrArray *subjects);

/* Releases the three fields. */
void subject_clear(Subject *subject);
