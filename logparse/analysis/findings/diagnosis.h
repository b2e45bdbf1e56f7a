/* diagnosis.h: a kernel's time, by line and by unit, from which the rules estimate their gains.
 *
 * A run folder records time by line. Without that record, the cycles in which blocks ran are shared
 * out by stall cycles, or by GPGPU-Sim's latencies. Wherever a function takes a row, NULL stands
 * for the whole kernel. All times are cycles, summed over its timed launches.
 */
#pragma once

#include "logparse/analysis/findings/code_traits.h"
#include "logparse/analysis/findings/finding.h"
#include "logparse/analysis/kernel/utilization.h"
#include "logparse/analysis/run/launch_time.h"

typedef struct diagnosis {
    const KernelStats *stats;
    LaunchTime time;
    bool recorded; /* the lines have their time */
    double sms;    /* that its blocks can fill */
    double
        busy[UNIT_COUNT]; /* the cycles for which each unit that it used was busy; 0 if unknown */
    double cycles_per_count; /* private: without a record, the time of one stall cycle */
    const Launch *explained; /* the launch that has experiments, or NULL */
    CodeTraits traits;
    GPtrArray *findings;
} Diagnosis;

/* The stats must have cycles. The rules add to `findings`. */
Diagnosis diagnosis_new(const KernelStats *stats, GPtrArray *findings);
void diagnosis_clear(Diagnosis *diagnosis);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Diagnosis, diagnosis_clear)

/* A counter or column; NAN if it is not known. */
double row_get(const Diagnosis *diagnosis, const LineRow *row, const char *name);

/* The sum of some, separated by spaces. One that is not known counts as 0. */
double row_sum(const Diagnosis *diagnosis, const LineRow *row, const char *names);

/* The row's part of the kernel's sum, from 0 to 1. */
double row_share(const Diagnosis *diagnosis, const LineRow *row, const char *names);

bool row_has(const Diagnosis *diagnosis, const LineRow *row, LineTrait trait);

/* The time that warps spent at the row, outside any tail. */
double row_time(const Diagnosis *diagnosis, const LineRow *row);

/* The time that they spent there in one kind of stall, such as "stall_barrier". */
double row_stall_time(const Diagnosis *diagnosis, const LineRow *row, const char *stall);

/* The time that warps at any line spent waiting for the row's results, in that kind of stall.
 * `requests` names the row's instructions that can be waited for so. */
double row_awaited(const Diagnosis *diagnosis, const LineRow *row, const char *stall,
                   const char *requests);

#define UNIT_BIT(id) (1U << UNIT_##id)

/* Masks of the units of each class. */
#define PIPELINES (UNIT_BIT(LSU) - 1)
#define SM_MEMORY (UNIT_BIT(ATOMIC) - UNIT_BIT(LSU))
#define GPU_MEMORY (UNIT_BIT(COUNT) - UNIT_BIT(ATOMIC))

/* The most that a cure can save which relieves these units, a mask of UNIT_BITs: the kernel still
 * takes as long as the busiest of the others. */
double diagnosis_headroom(const Diagnosis *diagnosis, unsigned relieved);

/* As a percentage of the kernel's cycles. */
double diagnosis_pct(const Diagnosis *diagnosis, double cycles);

/* The experiment of this kind that freed `only` alone, or with NULL the one that freed most. NULL
 * if there is none. */
const Experiment *diagnosis_experiment(const Diagnosis *diagnosis, FindingKind kind,
                                       const LineRow *only);

/* Adds a finding about the row, with the row's place before `evidence`. One of less than
 * HARMLESS_PCT is called harmless. */
void diagnosis_report(const Diagnosis *diagnosis, const LineRow *row, Finding finding,
                      const char *evidence);
