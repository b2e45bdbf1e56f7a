/* measure.c: sums the launches of run.json, and turns lines.csv into JSON. */
#include "sim/sweep/measure.h"

#include "sim/runtime/process/run_folder.h"
#include "sim/sst/remote.h"
#include "sim/stats/tables.h"

#include <math.h>
#include <string.h>

typedef struct sums {
    double launches, timed_launches, cycles, duration_ns, end_cycle;
    double timed_instructions;
    double occupancy_cycles; /* the percentage, weighted by each launch's cycles */
    double counts[COUNTER_COUNT];
} Sums;

typedef struct tally {
    Sums all;
    GHashTable *kernels; /* name -> Sums */
    json_t *names;       /* an object with a key for each kernel, in order of launch */
} Tally;

MeasureInfo measure_info(unsigned measure)
{
    static const MeasureInfo own[] = {
#define MEASURE(name, unit, meaning, value) {#name, unit, meaning},
#include "sim/sweep/measures.def"
#undef MEASURE
    };
    if (measure < MEASURE_FIRST_COUNTER)
        return own[measure];
    const CounterInfo *counter = &COUNTERS[measure - MEASURE_FIRST_COUNTER];
    return (MeasureInfo){counter->name, counter->unit, counter->meaning};
}

json_t *measure_number(double value)
{
    bool whole = fabs(value) < 0x1p63 && value == round(value);
    return whole ? json_integer((json_int_t)value) : json_real(value);
}

/* To four decimals. */
static double ratio(double part, double whole)
{
    return whole > 0 ? round(part / whole * 1e4) / 1e4 : NAN;
}

/* What SST's memory system would have to count. */
static bool is_below_sm(Counter counter)
{
    const CounterInfo *info = &COUNTERS[counter];
    bool is_lookup =
        g_str_has_suffix(info->name, "_hits") || g_str_has_suffix(info->name, "_misses");
    return g_strv_contains((const char *[]){"L2", "DRAM", "Host link", NULL}, info->group) ||
           (is_lookup && !g_str_has_prefix(info->name, "constant_"));
}

/* run.json has 0 for what was not simulated, which a table would take for a result. */
static void forget_unknown(Sums *sums, bool under_sst)
{
    bool untimed = sums->timed_launches == 0;
    if (untimed)
        sums->cycles = sums->duration_ns = sums->end_cycle = NAN;
    for (Counter i = 0; i < COUNTER_COUNT; i++)
        if (sums->counts[i] == 0 && (untimed || (under_sst && is_below_sm(i))))
            sums->counts[i] = NAN;
}

static json_t *measures_of(Sums *sums, bool under_sst)
{
    forget_unknown(sums, under_sst);
    json_t *measures = json_object();
#define COUNT(id) sums->counts[COUNT_##id]
#define MEASURE(name, unit, meaning, value)                                                        \
    json_object_set_new(measures, #name, measure_number(value));
#include "sim/sweep/measures.def"
#undef MEASURE
#undef COUNT
    for (unsigned i = 0; i < COUNTER_COUNT; i++)
        json_object_set_new(measures, COUNTERS[i].name, measure_number(sums->counts[i]));
    return measures;
}

static double number_at(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

static void note_end(Sums *sums, const json_t *work)
{
    sums->end_cycle =
        fmax(sums->end_cycle, number_at(work, "start_cycle") + number_at(work, "cycles"));
}

static void add_launch(Sums *sums, const json_t *launch)
{
    double cycles = number_at(launch, "cycles");
    sums->launches++;
    sums->cycles += cycles;
    sums->duration_ns += number_at(launch, "duration_ns");
    sums->occupancy_cycles += number_at(launch, "occupancy_pct") * cycles;
    if (json_is_true(json_object_get(launch, "timed"))) {
        sums->timed_launches++;
        sums->timed_instructions += number_at(launch, "warp_instructions");
    }
    for (unsigned i = 0; i < COUNTER_COUNT; i++)
        sums->counts[i] += number_at(launch, COUNTERS[i].name);
    note_end(sums, launch);
}

static Sums *sums_of_kernel(Tally *tally, const char *kernel)
{
    if (!json_object_get(tally->names, kernel)) {
        json_object_set_new(tally->names, kernel, json_null());
        g_hash_table_insert(tally->kernels, g_strdup(kernel), g_new0(Sums, 1));
    }
    return g_hash_table_lookup(tally->kernels, kernel);
}

static bool add_process(Tally *tally, const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, "run.json", NULL);
    json_error_t fault;
    g_autoptr(json_t) run = json_load_file(path, JSON_DECODE_INT_AS_REAL, &fault);
    if (!run)
        return sweep_fail(error, "%s:%d: %s", path, MAX(fault.line, 1), fault.text);
    const char *failure = json_string_value(json_object_get(run, "error"));
    if (g_strcmp0(json_string_value(json_object_get(run, "status")), "complete") != 0)
        return sweep_fail(error, "%s", failure ? failure : "the run was not finished");
    size_t index;
    json_t *work;
    json_array_foreach (json_object_get(run, "launches"), index, work) {
        const char *kernel = json_string_value(json_object_get(work, "kernel"));
        add_launch(&tally->all, work);
        add_launch(sums_of_kernel(tally, kernel ? kernel : ""), work);
    }
    json_array_foreach (json_object_get(run, "copies"), index, work)
        note_end(&tally->all, work);
    return true;
}

/* NULL after the last process. The first is always tried, so that its absence is an error. */
static char *folder_of_process(const char *run, unsigned process)
{
    g_autofree char *folder = run_folder_of_process(run, process);
    return process == 1 || run_folder_holds_run(folder) ? g_steal_pointer(&folder) : NULL;
}

json_t *measure_run(const char *run, GError **error)
{
    g_autoptr(GHashTable) sums = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(json_t) kernels = json_object();
    Tally tally = {.kernels = sums, .names = kernels};
    for (unsigned process = 1;; process++) {
        g_autofree char *folder = folder_of_process(run, process);
        if (!folder)
            break;
        if (!add_process(&tally, folder, error))
            return NULL;
    }
    g_autofree char *sst_output = g_build_filename(run, SST_OUTPUT_FILE, NULL);
    bool under_sst = g_file_test(sst_output, G_FILE_TEST_EXISTS);
    for (void *it = json_object_iter(kernels); it; it = json_object_iter_next(kernels, it))
        json_object_iter_set_new(
            kernels, it,
            measures_of(g_hash_table_lookup(sums, json_object_iter_key(it)), under_sst));
    return json_pack("{so sO}", "totals", measures_of(&tally.all, under_sst), "kernels", kernels);
}

/* ---- lines.csv ------------------------------------------------------------------------------ */

/* Reads the row at *text, as text_csv_field wrote it, and moves past it. */
static GPtrArray *read_row(const char **text)
{
    GPtrArray *fields = g_ptr_array_new_with_free_func(g_free);
    const char *at = *text;
    do {
        GString *field = g_string_new(NULL);
        for (bool quoted = false; *at && (quoted || !strchr(",\n", *at)); at++) {
            if (*at != '"' || (quoted && at[1] == '"'))
                g_string_append_c(field, *at == '"' ? *at++ : *at);
            else
                quoted = !quoted;
        }
        g_ptr_array_add(fields, g_string_free(field, false));
    } while (*at && *at++ == ',');
    *text = at;
    return fields;
}

static json_t *line_object(const GPtrArray *header, const GPtrArray *fields, unsigned process)
{
    static const char *const TEXTS[] = {"kernel", "file", "inlined_at", NULL};
    json_t *line = process > 1 ? json_pack("{si}", "process", process) : json_object();
    for (unsigned i = 0; i < MIN(header->len, fields->len); i++) {
        const char *name = header->pdata[i], *field = fields->pdata[i];
        if (*field && !g_str_equal(field, "0"))
            json_object_set_new(line, name,
                                g_strv_contains(TEXTS, name)
                                    ? json_string(field)
                                    : measure_number(g_ascii_strtod(field, NULL)));
    }
    return line;
}

json_t *measure_lines(const char *run, GError **error)
{
    g_autoptr(json_t) lines = json_array();
    for (unsigned process = 1;; process++) {
        g_autofree char *folder = folder_of_process(run, process);
        if (!folder)
            return g_steal_pointer(&lines);
        g_autofree char *path = g_build_filename(folder, "lines.csv", NULL), *text = NULL;
        if (!g_file_get_contents(path, &text, NULL, error))
            return NULL;
        const char *at = text;
        g_autoptr(GPtrArray) header = read_row(&at);
        while (*at) {
            g_autoptr(GPtrArray) fields = read_row(&at);
            json_array_append_new(lines, line_object(header, fields, process));
        }
    }
}
