/* diff.c: warpscope diff. */
#include <math.h>

#include "logparse/base/quantity.h"
#include "visualizer/cli/command.h"
#include "visualizer/cli/sections.h"
#include "visualizer/plot/charts/correlation.h"

enum { DEFAULT_TOP = 8 };

static bool parse_percent(const char *text, double *percent)
{
    char *end = NULL;
    *percent = g_ascii_strtod(text, &end);
    return end != text && (g_str_equal(end, "") || g_str_equal(end, "%")) && isfinite(*percent);
}

static bool is_checkable(const Run *run)
{
    if (run->status != RUN_COMPLETE)
        command_print_message(run->name, "--fail-above cannot check a run that is incomplete");
    return run->status == RUN_COMPLETE;
}

/* Names each kernel that grew too much, and returns the exit status. A check that could not be made
 * must not pass. */
static int check_growth(const Run *before, const Run *after, double limit)
{
    g_autoptr(RunDiff) diff = diff_runs(before, after);
    unsigned compared = 0, failed = 0;
    for (unsigned i = 0; i < diff->kernels->len; i++) {
        const KernelDiff *kernel = &g_array_index(diff->kernels, KernelDiff, i);
        compared += !isnan(kernel->cycles.percent);
        if (!(kernel->cycles.percent > limit))
            continue;
        Quantity growth = quantity_change(kernel->cycles.percent);
        g_autofree char *message =
            g_strdup_printf("%s: the cycles of %s changed by %s, which is above %g%%", after->name,
                            kernel->name, growth.text, limit);
        command_print_message(NULL, message);
        failed++;
    }
    if (failed)
        return STATUS_CHECK_FAILED;
    if (compared == 0)
        command_print_message(
            after->name, "no kernel is timed in both runs, so --fail-above has nothing to check");
    return compared && is_checkable(before) && is_checkable(after) ? STATUS_OK : STATUS_BAD_INPUT;
}

static bool save_correlation(const GPtrArray *runs, const char *path, GError **error)
{
    g_autoptr(RunDiff) diff = diff_from_reference(runs->pdata[0], runs->pdata[1]);
    Drawing drawing = correlation_drawing(diff);
    return image_save(&drawing, path, error);
}

int command_diff(Invocation *call, GError **error)
{
    g_autofree char *fail_above = NULL, *column = NULL, *correlation = NULL;
    int top = DEFAULT_TOP;
    const GOptionEntry options[] = {
        TEXT_OPTION("fail-above", "PCT", &fail_above,
                    "Exit with 1 if a kernel's cycles grew by more than PCT percent"),
        COUNT_OPTION("top", &top, "Rows in each table of changes (default 8; 0 for all)"),
        TEXT_OPTION("column", "COLUMN", &column,
                    "What to compare source lines by (default: their time)"),
        PATH_OPTION("correlation", "FILE", &correlation,
                    "Also plot each counter of one run against the other's, to a PNG, SVG or PDF"),
        {0},
    };
    if (!command_parse(call, options, error))
        return STATUS_OK;
    double limit = 0;
    if (fail_above && !parse_percent(fail_above, &limit))
        return command_usage_error(call, error, "--fail-above takes a number, not \"%s\"",
                                   fail_above);
    if (top < 0)
        return command_usage_error(call, error, "--top takes a number from 0");
    if (correlation && g_strv_length(call->paths) != 2)
        return command_usage_error(call, error, "--correlation takes exactly two runs");
    g_autoptr(GPtrArray) runs = command_open_runs(call, error);
    if (!runs || (correlation && !save_correlation(runs, correlation, error)))
        return STATUS_BAD_INPUT;

    g_autoptr(Document) document = document_new_text();
    for (unsigned i = 1; i < runs->len; i++)
        if (!section_comparison(document, runs->pdata[0], runs->pdata[i], (DiffDetail){top, column},
                                error))
            return STATUS_BAD_INPUT;
    document_print(document);
    int status = STATUS_OK;
    for (unsigned i = 1; i < runs->len && fail_above; i++) {
        int checked = check_growth(runs->pdata[0], runs->pdata[i], limit);
        status = MAX(status, checked);
    }
    return status;
}
