/* results.h: the folder of a sweep, and the files that collect its runs. docs/sweeps.md has them.
 *
 * Each file is replaced whole, so a reader never sees half of one.
 */
#pragma once

#include "sim/sweep/plan.h"

enum { RESULTS_FORMAT = 1 };

/* Fails unless the folder is absent, empty, or a sweep's in a format that we know. */
bool results_check_folder(const char *folder, GError **error);

/* Makes the folder, locks it against other sweeps, and writes the table. Returns the descriptor
 * that holds the lock, or -1. */
int results_open(const SweepPlan *plan, GError **error);

/* Writes sweep.json and results.csv. This is quick, as it needs only the outcomes in memory. */
bool results_write_table(const SweepPlan *plan, GError **error);

/* Writes results.json, which means reading every complete run again. */
bool results_write_json(const SweepPlan *plan, GError **error);

/* Makes KIND/N in the sweep's folder, for the first N that is free, and returns its path. */
char *results_new_folder(const SweepPlan *plan, const char *kind, GError **error);
