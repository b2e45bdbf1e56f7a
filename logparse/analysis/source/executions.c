/* executions.c: sums CFLog over a range of samples. */
#include "logparse/analysis/source/executions.h"

#include "logparse/series/series.h"

GArray *executions_between(const Run *run, double from, double to)
{
    if (run->cflogs->len == 0)
        return NULL;
    size_t first = 0;
    while (first < run->samples->len &&
           run_sample(run, first)->start + run_sample(run, first)->cycles <= from)
        first++;
    size_t end = first;
    while (end < run->samples->len && run_sample(run, end)->start < to)
        end++;
    return cflog_sum_lines(run, ALL_SMS, first, end);
}
