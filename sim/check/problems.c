/* problems.c: tells new problems from repeats, first by their operations and then by their lines.
 */
#include "sim/check/problems.h"

#include "sim/exec/diagnose.h"

#include <string.h>

bool problems_is_new(Problems *problems, char *places)
{
    return g_hash_table_add(problems->places, places);
}

static char *place_of(const Kernel *kernel, uint32_t op)
{
    GString *text = g_string_new(NULL);
    append_place(text, kernel, &kernel->ops[op]);
    return g_string_free(text, false);
}

bool problem_is_new(LaunchProblems *problems, ProblemKind kind, const Kernel *kernel,
                    uint32_t first_op, uint32_t second_op)
{
    uint64_t pair =
        (uint64_t)MIN(first_op, second_op) * kernel->op_count + MAX(first_op, second_op);
    uint64_t key = pair * PROBLEM_KIND_COUNT + kind + 1; /* never 0, which `latest` starts as */
    if (key == problems->latest)
        return false;
    problems->latest = key;
    if (!g_hash_table_add(problems->seen, GSIZE_TO_POINTER(key)))
        return false;
    g_autofree char *first = place_of(kernel, first_op), *second = place_of(kernel, second_op);
    bool in_order = strcmp(first, second) < 0;
    return problems_is_new(problems->all,
                           g_strdup_printf("%d %s %s %s", kind, kernel->symbol,
                                           in_order ? first : second, in_order ? second : first));
}

void problems_report(Problems *problems, const char *message)
{
    problems->count++;
    problems->handler(problems->user, message);
}

void problem_report_at(LaunchProblems *problems, const Warp *warp, const Step *step, unsigned lane,
                       const char *cause, const char *details)
{
    g_autofree char *fault = describe_fault(warp, step, lane, cause);
    g_autofree char *message = g_strconcat(fault, details, NULL);
    problems_report(problems->all, message);
}
