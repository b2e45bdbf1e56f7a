/* analysis_json.c: builds the analysis as a tree of Jansson's, and prints it. */
#include "visualizer/cli/analysis_json.h"

#include <math.h>

#include "logparse/analysis/compare/verdict.h"
#include "logparse/analysis/run/schedule.h"
#include "logparse/base/json.h"

enum { ANALYSIS_FORMAT = 1 };

/* Prints the object, and releases it. */
static void print_json(json_t *root)
{
    json_dumpf(root, stdout, JSON_INDENT(1) | JSON_REAL_PRECISION(15));
    putchar('\n');
    json_decref(root);
}

static json_t *add_times(json_t *object, const Run *run)
{
    TimeSplit time = time_split(run);
    json_object_update_new(object, json_pack("{so so so so so}", "elapsed_cycles",
                                             json_from_number(time.elapsed), "kernel_cycles",
                                             json_from_number(counters_get(run->totals, "cycles")),
                                             "overlap_cycles", json_from_number(time.overlap),
                                             "copy_cycles", json_from_number(time.copies),
                                             "idle_cycles", json_from_number(time.idle)));
    return object;
}

/* ---- diff ----------------------------------------------------------------------------------- */

/* The row of `rows` that `key` names in `index`; if there is none, a new one of nulls. */
static json_t *kernel_row(json_t *rows, json_t *index, const char *key, unsigned runs)
{
    json_t *row = json_object_get(index, key);
    if (row)
        return row;
    row = json_pack("{s[] s[]}", "names", "cycles");
    for (unsigned i = 0; i < runs; i++) {
        json_array_append_new(json_object_get(row, "names"), json_null());
        json_array_append_new(json_object_get(row, "cycles"), json_null());
    }
    json_object_set(index, key, row);
    json_array_append_new(rows, row);
    return row;
}

static void set_kernel(json_t *row, unsigned run, const Kernel *kernel)
{
    if (!kernel)
        return;
    json_array_set_new(json_object_get(row, "names"), run, json_string(kernel->name));
    json_array_set_new(json_object_get(row, "cycles"), run, json_from_number(kernel->cycles));
}

void print_diff_json(const GPtrArray *runs, const char *const *pairs)
{
    json_t *summaries = json_array(), *rows = json_array();
    /* Rows go by the kernel's name in the first run, or else by that in the later ones. */
    json_t *in_first = json_object(), *in_later = json_object();
    for (unsigned i = 0; i < runs->len; i++) {
        const Run *run = runs->pdata[i];
        json_t *summary = add_times(json_pack("{ss}", "name", run->name), run);
        json_array_append_new(summaries, summary);
        if (i == 0)
            continue;
        g_autoptr(RunDiff) diff = diff_runs(runs->pdata[0], run, pairs);
        g_autoptr(RunDiff) from_reference =
            run->kind == RUN_NSIGHT ? diff_from_reference(runs->pdata[0], run, pairs) : NULL;
        g_autofree char *verdict = diff_verdict(from_reference ? from_reference : diff);
        json_object_set_new(summary, "verdict", json_string(verdict));
        for (unsigned k = 0; k < diff->kernels->len; k++) {
            const KernelDiff *kernel = &g_array_index(diff->kernels, KernelDiff, k);
            json_t *row =
                kernel_row(rows, kernel->before ? in_first : in_later, kernel->name, runs->len);
            set_kernel(row, 0, kernel->before);
            set_kernel(row, i, kernel->after);
        }
    }
    json_decref(in_first);
    json_decref(in_later);
    print_json(
        json_pack("{si so so}", "format", ANALYSIS_FORMAT, "runs", summaries, "kernels", rows));
}
