/* diff.h: what changed from one run to another, kernel by kernel.
 *
 * Kernels are matched by name, and their launches summed. A launch that has no name
 * takes that of the launch at its place in the other run. A RunDiff borrows from both runs, until
 * either is refreshed.
 */
#pragma once

#include "logparse/model/run.h"

typedef struct change {
    const char *name; /* a counter, or a metric of the log */
    const char *unit;
    const char *meaning;
    double before, after;
    double percent; /* of `before`; INFINITY if that is 0 */
} Change;

typedef struct kernel_diff {
    const char *name;
    const Kernel *before, *after; /* one is NULL for a kernel that is in only one run */
    Change cycles;                /* NAN for a side that lacks the kernel or did not time it */
    GArray *changes;   /* Change: every counter that both have, those that changed most first */
    char *explanation; /* a sentence naming what changed most, or NULL if nothing did */
} KernelDiff;

typedef struct option_diff {
    const char *name;
    const char *before, *after; /* NULL where a run has no such option */
} OptionDiff;

typedef struct run_diff {
    const Run *before, *after;
    KernelDiff total; /* over kernels timed in both runs or in neither; it has no Kernels */
    GArray *kernels;  /* KernelDiff: the largest change in cycles first, unmatched kernels last */
    GArray *options;  /* OptionDiff, by name; empty unless both runs have a config */
    GPtrArray *notes; /* char *: sentences on how far to trust the comparison */
    GPtrArray *owned; /* private */
    const char *explanation; /* the total's */
} RunDiff;

RunDiff *diff_runs(const Run *before, const Run *after);
void diff_free(RunDiff *diff);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RunDiff, diff_free)

/* Whether one run was measured on hardware and the other simulated. */
bool runs_against_hardware(const Run *first, const Run *second);

/* As diff_runs(), but hardware is the reference whichever comes first. */
RunDiff *diff_from_reference(const Run *first, const Run *second);

/* The whole comparison in a sentence or two. */
char *diff_verdict(const RunDiff *diff);
