/* open_run.h: a run that the session holds: where it came from, and the files chosen for it. */
#pragma once

#include "visualizer/plot/timeline/dataset.h"

typedef struct open_run {
    Dataset dataset;     /* first, so an OpenRun * can be used as a Dataset * */
    char *path;          /* canonical */
    char *name;          /* in place of the run's own, or NULL */
    bool refresh_failed; /* if so, nothing more is read from the run */

    /* The files picked in the Choose Files dialog; any may be NULL. */
    char *stats, *ptx;
    char **sources;
} OpenRun;

void open_run_free(OpenRun *open);

/* Stores copies of the paths. They must not be the run's own strings, which are freed first. */
void open_run_choose(OpenRun *open, const ProfileFiles *files);
ProfileFiles open_run_files(const OpenRun *open);

/* Never NULL: line statistics that cannot be read give an empty profile, and a `problem`. Those
 * that lack rows give one too. */
Profile *open_run_load_profile(const OpenRun *open, char **problem);
