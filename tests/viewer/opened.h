/* opened.h: a run with its profile, for the tests of lines and kernels. */
#pragma once

#include "logparse/analysis/kernel/kernel_stats.h"

#define HANDMADE "tests/data/handmade"
#define LEGACY(name) "tests/data/legacy/" name

typedef struct opened {
    Run *run;
    Profile *profile;
    GPtrArray *kernels; /* KernelStats */
} Opened;

/* These fail the test if they cannot. */
Opened *opened_new(const char *path);
const KernelStats *opened_kernel(const Opened *opened, const char *name);
double value_at(const LineTable *table, const char *file, unsigned line, const char *column);

void opened_free(Opened *opened);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Opened, opened_free)

/* A scratch copy of a folder, after a shell command has been run in it. */
const char *altered_copy(const char *folder, const char *command);
