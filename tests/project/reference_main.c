/* reference_main.c: prints a page of docs/ from the .def tables. `make docs` runs it for each. */
#include <glib.h>
#include <stdio.h>

#define GENERATED "<!-- Written by `make docs` from the .def tables. Edit those. -->\n\n"

static void print_table(const char *heading, const char *text, const char *columns)
{
    printf("\n## %s\n\n%s%s| %s |\n|---", heading, text, *text ? "\n\n" : "", columns);
    for (const char *bar = columns; (bar = strchr(bar + 1, '|'));)
        printf("|---");
    printf("|\n");
}

/* The first cell is a name. */
static void print_row(const char *const *cells)
{
    printf("| `%s` |", *cells);
    while (*++cells) {
        g_autoptr(GString) cell = g_string_new(*cells);
        g_string_replace(cell, "|", "\\|", 0);
        printf(" %s |", cell->str);
    }
    printf("\n");
}

#define ROW(...) print_row((const char *[]){__VA_ARGS__, NULL})

/* ---- options.md ----------------------------------------------------------------------------- */

static const struct option {
    const char *key, *unit, *range, *meaning;
} OPTIONS[] = {
#define INTEGER(field, key, unit, least, most, meaning) {key, unit, #least " to " #most, meaning},
#define REAL INTEGER
#define TEXT(field, key, meaning) {key, "", "", meaning},
#include "sim/config/options.def"
};

static void print_options(void)
{
    printf(GENERATED "# Options of a GPU\n\n"
                     "Set these in a [config file](gpus.md) or with `--set KEY=VALUE`. `warpsim "
                     "gpus NAME` prints them with that GPU's values.\n"
                     "Cycles are the core clock's, unless they are called DRAM cycles.\n\n"
                     "| Key | Unit | Range | Meaning |\n|---|---|---|---|\n");
    for (const struct option *option = OPTIONS; option < OPTIONS + G_N_ELEMENTS(OPTIONS); option++)
        ROW(option->key, option->unit, option->range, option->meaning);
}

/* ---- metrics.md ----------------------------------------------------------------------------- */

/* The tables' constants, in words. */
static const char *words(const char *constant)
{
    static const char *const known[][2] = {
        {"TOTAL", "GPU"},
        {"PER_SM", "SM"},
        {"PER_SLICE", "L2 slice"},
        {"PER_CHANNEL", "DRAM channel"},
        {"CHANNEL_LINES", "DRAM channel"},
        {"PER_BANK", "DRAM bank"},
        {"BY_STAGE", "stage"},
        {"BIN", "GPU, in a stack"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++)
        if (g_str_equal(constant, known[i][0]))
            return known[i][1];
    g_autofree char *lower = g_strdelimit(g_ascii_strdown(constant, -1), "_", ' ');
    return g_intern_string(lower);
}

static void print_warpsim_metrics(void)
{
    print_table("Counters",
                "Each is in the log for every sample, in `run.json` for every launch, and in "
                "`lines.csv` for every line.",
                "Name | Unit | Logged for each | Meaning");
#define COUNTER(id, name, unit, logged, group, meaning) ROW(name, unit, words(#logged), meaning);
#include "sim/stats/counters.def"
#undef COUNTER

    print_table("Stacks", "", "Tag | Bins | Meaning");
#define STACK(tag, first, last, prefix, group, meaning) ROW(tag, ("`" prefix "*`"), meaning);
#include "sim/stats/stacks.def"

    print_table("Other tags of warpsim's log",
                "[The run folder](run-folder.md) defines the kinds of time, and CFLog.",
                "Tag | Unit | Logged for each | Time | Meaning");
#define TAG(tag, values, layout, time, unit, group, meaning)                                       \
    ROW(tag, unit, words(#layout), time, meaning);
#include "sim/stats/tags.def"
#undef TAG
}

static void print_metrics(void)
{
    printf(GENERATED "# Metrics\n\nAny of these can be plotted, exported, or used in an "
                     "[expression](expressions.md).\n");
    print_table("Derived metrics",
                "warpscope computes these, by the first formula that a log has the tags for.",
                "Name | Unit | Meaning | Formulas");
#define DERIVED(name, unit, group, meaning, formulas) ROW(name, unit, meaning, ("`" formulas "`"));
#include "logparse/series/derived.def"

    print_warpsim_metrics();

    print_table("GPGPU-Sim's tags", "", "Tag | AerialVision's name | Unit | Time | Meaning");
#define TAG(tag, alias, shape, row, time, bits, unit, group, meaning)                              \
    ROW(tag, alias, unit, words(#time), meaning);
#include "logparse/read/log/tags.def"
}

int main(int argc, char **argv)
{
    if (argc == 2 && g_str_equal(argv[1], "options")) {
        print_options();
    } else if (argc == 2 && g_str_equal(argv[1], "metrics")) {
        print_metrics();
    } else {
        fputs("Usage: reference options|metrics\n", stderr);
        return 2;
    }
    return 0;
}
