/* gains.c: formats the results of experiments. */
#include "sim/explain/gains.h"

#include "sim/base/table.h"
#include "sim/base/text.h"
#include "sim/gpu/ideal_rule.h"

#include <inttypes.h>
#include <math.h>

enum { LINES_SHOWN = 3 };

static const Experiment *experiment_at(const Gains *gains, unsigned index)
{
    return &g_array_index(gains->experiments, Experiment, index);
}

static int fastest_first(const void *left, const void *right)
{
    Cycle a = ((const Experiment *)left)->cycles, b = ((const Experiment *)right)->cycles;
    return (a > b) - (a < b);
}

void gains_sort(const Gains *gains)
{
    g_array_sort(gains->experiments, fastest_first);
    while (gains->experiments->len && experiment_at(gains, 0)->cycles == 0)
        g_array_remove_index(gains->experiments, 0);
}

static double gain_pct(const Gains *gains, const Experiment *experiment)
{
    return 100 * (1 - (double)experiment->cycles / (double)gains->cycles);
}

static json_t *string_of(const char *bytes)
{
    g_autofree char *text = text_from_bytes(bytes);
    return json_string(text);
}

json_t *gains_to_json(const Gains *gains)
{
    json_t *experiments = json_array();
    for (unsigned i = 0; i < gains->experiments->len; i++) {
        const Experiment *experiment = experiment_at(gains, i);
        json_t *lines = json_array();
        for (unsigned at = 0; at < experiment->lines->len; at++) {
            const SuspectLine *line = &g_array_index(experiment->lines, SuspectLine, at);
            json_array_append_new(lines, json_pack("{so sI}", "file", string_of(line->file), "line",
                                                   (json_int_t)line->line));
        }
        json_array_append_new(experiments,
                              json_pack("{ss so sI sf}", "kind", ideal_name(experiment->kind),
                                        "lines", lines, "cycles", (json_int_t)experiment->cycles,
                                        "gain_pct", round(10 * gain_pct(gains, experiment)) / 10));
    }
    return json_pack("{sI so so sI so}", "launch", (json_int_t)gains->launch, "kernel",
                     string_of(gains->kernel), "symbol", string_of(gains->symbol), "cycles",
                     (json_int_t)gains->cycles, "experiments", experiments);
}

static char *describe_lines(const GArray *lines)
{
    GString *text = g_string_new(lines->len ? "" : "the whole kernel");
    for (unsigned i = 0; i < MIN(lines->len, LINES_SHOWN); i++) {
        const SuspectLine *line = &g_array_index(lines, SuspectLine, i);
        g_autofree char *name = g_path_get_basename(line->file);
        g_string_append_printf(text, "%s%s:%" PRIu32, i ? ", " : "", name, line->line);
    }
    if (lines->len > LINES_SHOWN)
        g_string_append_printf(text, " and %u more", lines->len - LINES_SHOWN);
    return g_string_free(text, false);
}

void gains_describe(const Gains *gains, GString *text)
{
    static const TableColumn columns[] = {{"made free", ALIGN_LEFT, 15},
                                          {"cycles", ALIGN_RIGHT, 11},
                                          {"gain", ALIGN_RIGHT, 5},
                                          {"where", ALIGN_LEFT, 0}};
    g_string_append_printf(text, "\n%s, launch %" PRIu64 ", takes %" PRIu64 " cycles%s\n",
                           gains->kernel, gains->launch, gains->cycles,
                           gains->experiments->len ? "" : ", and has no suspects");
    if (gains->experiments->len == 0)
        return;
    TextTable table = table_start(columns, G_N_ELEMENTS(columns));
    for (unsigned i = 0; i < gains->experiments->len; i++) {
        const Experiment *experiment = experiment_at(gains, i);
        g_autofree char *where = describe_lines(experiment->lines);
        table_cell(&table, "%s", ideal_name(experiment->kind));
        table_cell(&table, "%" PRIu64, experiment->cycles);
        table_cell(&table, "%ld%%", lround(gain_pct(gains, experiment)));
        table_cell(&table, "%s", where);
        table_end_row(&table);
    }
    g_string_append(text, table.text->str);
    g_string_free(table.text, true);
}
