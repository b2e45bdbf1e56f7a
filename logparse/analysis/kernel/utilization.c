/* utilization.c: evaluates units.def for a kernel. */
#include "logparse/analysis/kernel/utilization.h"

#include <math.h>

static const struct unit {
    const char *name, *resource, *amount;
    double scale;
    const char *advice;
} units[] = {
#define UNIT(id, ...) {__VA_ARGS__},
#include "logparse/analysis/kernel/units.def"
#undef UNIT
};

Utilization utilization_of(const KernelStats *stats, UnitId unit)
{
    const struct unit *row = &units[unit];
    double amount = row->scale * kernel_stats_sum(stats, row->amount);
    double peak = kernel_stats_peak(stats, row->resource);
    double peak_pct = peak > 0 ? 100 * amount / (peak * stats->cycles) : NAN;
    /* GPGPU-Sim logs DRAM's utilization, but neither the bytes nor the peak. */
    if (unit == UNIT_DRAM && isnan(peak_pct))
        peak_pct = kernel_stats_get(stats, "dram_utilization_pct");
    return (Utilization){.name = row->name,
                         .advice = row->advice,
                         .amount = amount,
                         .peak = peak,
                         .peak_pct = peak_pct};
}

Utilization utilization_highest(const KernelStats *stats)
{
    Utilization highest = utilization_of(stats, 0);
    for (UnitId unit = 1; unit < UNIT_COUNT; unit++) {
        Utilization own = utilization_of(stats, unit);
        if (own.peak_pct > highest.peak_pct || isnan(highest.peak_pct))
            highest = own;
    }
    return highest;
}
