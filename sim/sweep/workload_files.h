/* workload_files.h: the files that a workload's results depend on, and one digest of them all. */
#pragma once

#include "sim/sweep/file.h"

typedef struct workload_files {
    const Suite *suite;
    const Workload *workload;

    char *directory;   /* to run in; this and the other paths are absolute */
    char *path;        /* of the program, source, recording or trace */
    bool is_source;    /* a .cu file */
    GPtrArray *inputs; /* that path, a trace's program, and the suite's inputs */
    char *digest;      /* of these, and of a trace's data */
} WorkloadFiles;

/* Fills in the other fields, given `suite` and `workload`. `digests` is the cache of
 * digest_file_once. */
bool workload_files_find(WorkloadFiles *files, const SweepFile *file, GHashTable *digests,
                         GError **error);

void workload_files_clear(WorkloadFiles *files);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WorkloadFiles, workload_files_clear)
