/* counters.c: a hash table from names to doubles. */
#include "logparse/model/counters.h"

#include <math.h>

Counters *counters_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

void counters_set(Counters *counters, const char *name, double value)
{
    if (!isnan(value))
        g_hash_table_insert(counters, g_strdup(name), g_memdup2(&value, sizeof value));
}

double counters_get(const Counters *counters, const char *name)
{
    const double *value = g_hash_table_lookup((Counters *)counters, name);
    return value ? *value : NAN;
}

void counters_add(Counters *counters, const char *name, double value)
{
    double *sum = g_hash_table_lookup(counters, name);
    if (sum)
        *sum += value;
    else
        counters_set(counters, name, value);
}
