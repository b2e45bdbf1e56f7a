/* snapshot.h: the whole process as it is now, kept asleep by fork(2), to run experiments from
 * later.
 *
 * A snapshot has device memory, the caches' contents and the launches that are running, at the cost
 * of the pages that change afterwards. Each experiment is a further fork, so all start alike, and
 * nothing that one does reaches the program: a snapshot has none of its files, and its own copy of
 * any shared memory that kernels can write. It is no child of the program, which may wait for all
 * of its children. It ends when it is freed, or when the program does.
 */
#pragma once

#include "sim/exec/address_space.h"

#include <glib.h>
#include <stdatomic.h>

typedef struct snapshot Snapshot;

/* Runs in a process of its own, which has only that thread. Returns 0 if it fails. */
typedef uint64_t ExperimentFn(void *user, GVariant *experiment);

/* `user` is used as it is now, so it may point to the stack. No other thread may be simulating. */
Snapshot *snapshot_take(const AddressSpace *memory, ExperimentFn *run, void *user,
                        unsigned most_at_once, GError **error);
void snapshot_free(Snapshot *snapshot);

/* Runs each child of the array `experiments`, and fills in a result for each. This can be done
 * once. False if the snapshot was lost, or `interrupted` was set meanwhile. */
bool snapshot_run(Snapshot *snapshot, GVariant *experiments, const atomic_bool *interrupted,
                  uint64_t *results);
