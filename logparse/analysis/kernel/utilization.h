/* utilization.h: how close a kernel comes to the peak of each unit of the GPU. */
#pragma once

#include "logparse/analysis/kernel/kernel_stats.h"

typedef enum unit_id {
#define UNIT(id, name, resource, amount, scale, advice) UNIT_##id,
#include "logparse/analysis/kernel/units.def"
#undef UNIT
    UNIT_COUNT
} UnitId;

typedef struct utilization {
    const char *name; /* as in "limited by DRAM bandwidth" */
    const char *advice;
    double amount;   /* bytes, operations or instructions; NAN if the run did not count them */
    double peak;     /* of those, a cycle; NAN if it is not known */
    double peak_pct; /* over the kernel's cycles, launch overhead included; or NAN */
} Utilization;

Utilization utilization_of(const KernelStats *stats, UnitId unit);

/* The unit nearest to its peak. `peak_pct` is NAN if no unit's is known. */
Utilization utilization_highest(const KernelStats *stats);
