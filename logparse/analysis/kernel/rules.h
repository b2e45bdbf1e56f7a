/* rules.h: the faults that findings look for in a line, or in a kernel that has no lines. */
#pragma once

#include "logparse/analysis/kernel/kernel_stats.h"

/* What a rule looks at: one line of a kernel, or the whole kernel if `row` is NULL. */
typedef struct rule_scope {
    const KernelStats *stats;
    const LineRow *row;
} RuleScope;

/* A counter's value in the scope, or NAN if it is not known. */
double rule_scope_get(RuleScope scope, const char *counter);

typedef struct fault {
    char *text;    /* "32 sectors per store where 4 would do" */
    double weight; /* from 0 to 1: how much of the kernel's work of this kind it wastes */
    const char *advice;
    const char *column; /* of the line table */
    bool within_sm;     /* it cannot be why a warp waits for global memory */
} Fault;

/* The Faults of the scope, by falling weight. */
GArray *rules_apply(RuleScope scope);

/* A row of stalls.def. */
typedef struct stall {
    const char *counter, *label, *limit, *waiting, *advice;
    double share_pct; /* of the scope's stall cycles */
} Stall;

/* The stall with the most cycles. False if the scope has none. */
bool rules_main_stall(RuleScope scope, Stall *stall);
