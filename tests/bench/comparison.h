/* comparison.h: simulated kernels beside the hardware's, summed over each kernel's launches. */
#pragma once

#include "logparse/base/csv.h"
#include "tests/bench/process.h"

typedef struct comparison Comparison;

/* `table` is as tools/profile-hardware prints it. */
Comparison *comparison_new(const char *table, GError **error);
void comparison_free(Comparison *comparison);

/* The names of the table's programs, in its order. */
const GPtrArray *comparison_programs(const Comparison *comparison);

void comparison_add_run(Comparison *comparison, const char *program, const json_t *run);

/* Absolute errors, in percent. */
typedef struct error_summary {
    double sum, worst;
    unsigned count;
} ErrorSummary;

/* A NAN, for a figure that is missing, makes the sum NAN, which passes no ceiling. */
void error_summary_add(ErrorSummary *summary, double error);

/* Prints the error of each kernel that was simulated, and the means. Returns the errors in cycles.
 */
ErrorSummary comparison_print(const Comparison *comparison);

/* Appends an SVG scatter plot of simulated against measured cycles, with a colour for each set. */
void comparison_plot(Comparison *const *sets, const char *const *names, unsigned count,
                     GString *svg);
