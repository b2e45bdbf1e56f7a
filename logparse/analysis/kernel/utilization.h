/* utilization.h: how close a kernel comes to the peak of each unit of the GPU. */
#pragma once

#include "logparse/analysis/kernel/kernel_stats.h"

typedef enum unit_id {
#define UNIT(id, ...) UNIT_##id,
#include "logparse/analysis/kernel/units.def"
#undef UNIT
    UNIT_COUNT
} UnitId;

/* Each SM has its own pipelines and its own way to memory. All share the rest. */
typedef enum unit_class { CLASS_PIPELINE, CLASS_SM_MEMORY, CLASS_GPU_MEMORY } UnitClass;

typedef struct utilization {
    const char *name; /* as in "limited by DRAM bandwidth" */
    const char *advice;
    UnitClass class;
    const char *column; /* of the line table: each line's part in the use; or NULL */
    double amount;      /* bytes, operations or instructions; NAN if the run did not count them */
    double peak;        /* of those, a cycle; NAN if it is not known */
    double peak_pct;    /* over the kernel's cycles, launch overhead included; or NAN */
    double busy_cycles; /* the mean over all such units of the GPU; or NAN */
} Utilization;

Utilization utilization_of(const KernelStats *stats, UnitId unit);
