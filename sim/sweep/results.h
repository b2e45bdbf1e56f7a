/* results.h: the folder of a sweep, and the files that collect its runs. docs/sweeps.md has them.
 *
 * Each file is replaced whole, so a reader never sees half of one.
 */
#pragma once

#include "sim/sweep/plan.h"

enum { RESULTS_FORMAT = 1 };

/* Fails unless the folder is absent, empty, or a sweep's in a format that we know. */
bool results_check_folder(const char *folder, GError **error);

/* Makes the folder and writes the table. Returns the descriptor that keeps other sweeps out until
 * it is closed, or -1. */
int results_open(const SweepPlan *plan, GError **error);

/* sweep.json and results.csv, from the outcomes in memory. It is quick. */
bool results_write_table(const SweepPlan *plan, GError **error);

/* results.json, for which every complete run is read again. */
bool results_write_json(const SweepPlan *plan, GError **error);

/* Makes KIND/N in the sweep's folder, for the first N that is free, and returns its path. */
char *results_new_folder(const SweepPlan *plan, const char *kind, GError **error);
