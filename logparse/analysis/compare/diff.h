/* diff.h: what changed from one run to another: in elapsed time, and kernel by kernel.
 *
 * Kernels are paired as pairing.h says, and their launches summed. A RunDiff borrows from both
 * runs, until either is refreshed. verdict.h puts it in words.
 */
#pragma once

#include "logparse/analysis/compare/kernel_diff.h"
#include "logparse/analysis/compare/pairing.h"

typedef struct option_diff {
    const char *name;
    const char *before, *after; /* NULL where a run has no such option */
} OptionDiff;

typedef struct run_diff {
    const Run *before, *after;
    /* The parts of a TimeSplit (schedule.h). All are NAN unless both runs give the whole of their
     * elapsed time, and measure it alike. */
    Change elapsed, running, copying, idle, overlap;
    KernelDiff total; /* all kernels, those of only one run included; it has no Kernels */
    GArray *kernels;  /* KernelDiff: the largest change in cycles first, unmatched kernels last */
    GArray *options;  /* OptionDiff, by name; empty unless both runs have a config */
    GPtrArray *notes; /* char *: sentences on how far to trust the comparison */
    GArray *pairs;    /* KernelPair */
} RunDiff;

/* `pairs` holds the user's "NAME=NAME", or is NULL. */
RunDiff *diff_runs(const Run *before, const Run *after, const char *const *pairs);
void diff_free(RunDiff *diff);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RunDiff, diff_free)

/* As diff_runs(), but hardware is the reference whichever comes first. */
RunDiff *diff_from_reference(const Run *first, const Run *second, const char *const *pairs);

/* False if one run counts PTX instructions, and the other machine instructions. */
bool runs_count_same_instructions(const Run *first, const Run *second);
