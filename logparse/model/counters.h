/* counters.h: numbers by name, such as the totals of a launch.
 *
 * The names are those of run.json, whatever the input was: "cycles", "duration_ns",
 * "occupancy_pct", "l2_read_misses".
 */
#pragma once

#include <glib.h>

/* It owns its keys. Free it with g_hash_table_unref(). */
typedef GHashTable Counters;

typedef struct counter_info {
    char *name, *unit, *group, *meaning;
} CounterInfo;

Counters *counters_new(void);

/* NAN if there is no such counter. */
double counters_get(const Counters *counters, const char *name);

/* Does nothing if `value` is NAN. */
void counters_set(Counters *counters, const char *name, double value);

/* A counter that is not there yet starts from 0. */
void counters_add(Counters *counters, const char *name, double value);
