/* launch.c: sums and averages the counters of launches. */
#include "logparse/model/launch.h"

#include <math.h>

void launch_free(Launch *launch)
{
    g_free(launch->kernel);
    g_free(launch->symbol);
    g_free(launch->occupancy_limit);
    g_hash_table_unref(launch->counters);
    g_free(launch);
}

static bool is_averaged(const char *name)
{
    static const char *const names[] = {"registers", "blocks_per_sm", "shared_bytes", NULL};
    return g_str_has_suffix(name, "_pct") || g_strv_contains(names, name);
}

unsigned launches_timed(const GPtrArray *launches)
{
    unsigned timed = 0;
    for (unsigned i = 0; i < launches->len; i++)
        timed += ((const Launch *)launches->pdata[i])->timed;
    return timed;
}

Counters *launches_combine(const GPtrArray *launches)
{
    bool any_timed = launches_timed(launches) > 0;
    Counters *sums = counters_new();
    g_autoptr(GHashTable) weights = counters_new();
    GHashTableIter each;
    void *name = NULL, *value = NULL;
    for (unsigned i = 0; i < launches->len; i++) {
        const Launch *launch = launches->pdata[i];
        if (any_timed && !launch->timed)
            continue;
        g_hash_table_iter_init(&each, launch->counters);
        while (g_hash_table_iter_next(&each, &name, &value)) {
            double weight = 1;
            if (is_averaged(name)) {
                weight = fmax(launch->cycles, 1);
                counters_add(weights, name, weight);
            }
            counters_add(sums, name, *(double *)value * weight);
        }
    }
    g_hash_table_iter_init(&each, weights);
    while (g_hash_table_iter_next(&each, &name, &value))
        *(double *)g_hash_table_lookup(sums, name) /= *(double *)value;
    return sums;
}

Kernel *kernel_new(const char *name, GPtrArray *launches)
{
    Kernel *kernel = g_new(Kernel, 1);
    *kernel = (Kernel){.name = name,
                       .launches = launches,
                       .timed = launches_timed(launches),
                       .counters = launches_combine(launches)};
    kernel->cycles = counters_get(kernel->counters, "cycles");
    return kernel;
}

void kernel_free(Kernel *kernel)
{
    g_ptr_array_unref(kernel->launches);
    g_hash_table_unref(kernel->counters);
    g_free(kernel);
}
