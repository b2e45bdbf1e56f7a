/* gpgpusim_output.c: the printed statistics, kernels.csv and gpgpusim.config. */
#include "logparse/read/gpgpusim_output.h"

#include <math.h>

#include "logparse/base/bounds.h"
#include "logparse/base/csv.h"
#include "logparse/base/input.h"
#include "logparse/base/stream.h"
#include "logparse/base/text.h"

enum { SNIFF_BYTES = 1 << 16, MAX_OPTION_LENGTH = 1 << 12, WARP_SIZE = 32 };

static void clear_reported_launch(void *known)
{
    g_free(((ReportedLaunch *)known)->symbol);
}

GArray *reported_launches_new(void)
{
    GArray *launches = g_array_new(FALSE, TRUE, sizeof(ReportedLaunch));
    g_array_set_clear_func(launches, clear_reported_launch);
    return launches;
}

/* The value on a line `key = value`, or NULL. */
static char *value_of(char *line, const char *key)
{
    if (!g_str_has_prefix(line, key))
        return NULL;
    line += strlen(key);
    line += strspn(line, " \t");
    return *line == '=' ? g_strstrip(line + 1) : NULL;
}

/* A kernel's statistics start with its name, and end with the running totals, which include that
 * kernel. */
static void read_output_line(char *line, ReportedLaunch *launch, GArray *launches)
{
    const char *symbol = value_of(line, "kernel_name");
    const char *cycles = value_of(line, "gpu_sim_cycle");
    const char *instructions = value_of(line, "gpu_sim_insn");
    const char *all_cycles = value_of(line, "gpu_tot_sim_cycle");
    const char *all_instructions = value_of(line, "gpu_tot_sim_insn");
    if (symbol) {
        g_free(launch->symbol);
        *launch = (ReportedLaunch){text_from_bytes(symbol), NAN, NAN, NAN, NAN};
    } else if (cycles) {
        launch->cycles = g_ascii_strtod(cycles, NULL);
    } else if (instructions) {
        launch->instructions = g_ascii_strtod(instructions, NULL);
    } else if (all_cycles) {
        launch->start_cycle = g_ascii_strtod(all_cycles, NULL) - launch->cycles;
    } else if (all_instructions && launch->symbol && launch->cycles > 0 &&
               isfinite(launch->start_cycle)) {
        launch->instructions_before = g_ascii_strtod(all_instructions, NULL) - launch->instructions;
        g_array_append_val(launches, *launch);
        launch->symbol = NULL;
    }
}

GArray *gpgpusim_read_output(const char *path)
{
    GArray *launches = reported_launches_new();
    g_autoptr(Stream) stream = stream_open(path, NULL);
    ReportedLaunch launch = {0};
    size_t bytes = 0;
    bool recognized = false;
    for (TextBlock block; stream && stream_next(stream, &block, NULL);) {
        recognized =
            recognized || strstr(block.text, "GPGPU-Sim") || strstr(block.text, "gpu_sim_");
        bytes += block.length;
        if (!recognized && bytes > SNIFF_BYTES)
            break;
        for (char *rest = block.text; rest;)
            read_output_line(strsep(&rest, "\r\n"), &launch, launches);
    }
    g_free(launch.symbol);
    return launches;
}

GArray *gpgpusim_read_kernels_csv(const char *path, GError **error)
{
    g_autoptr(Csv) csv = csv_open(path, "kernel", error);
    if (!csv)
        return NULL;
    g_autoptr(GArray) launches = reported_launches_new();
    double instructions_before = 0;
    while (csv_next(csv)) {
        ReportedLaunch launch = {.start_cycle = NAN, .instructions_before = instructions_before};
        if (!csv_count(csv, csv_column(csv, "cycles"), &launch.cycles, error) ||
            !csv_count(csv, csv_column(csv, "thread_instructions"), &launch.instructions, error))
            return NULL;
        if (!(launch.cycles >= 0)) {
            logparse_fail(error, LOGPARSE_ERROR_FORMAT, "%s:%zu: the launch has no cycles", path,
                          csv_line(csv));
            return NULL;
        }
        if (launches->len == MAX_LISTED_LAUNCHES) {
            logparse_fail(error, LOGPARSE_ERROR_LIMIT, "%s:%zu: more than the limit of %d launches",
                          path, csv_line(csv), MAX_LISTED_LAUNCHES);
            return NULL;
        }
        launch.symbol = g_strdup(csv_text(csv, csv_column(csv, "kernel")));
        g_array_append_val(launches, launch);
        instructions_before += launch.instructions;
    }
    return g_steal_pointer(&launches);
}

/* The number that an option's value starts with. */
static double option_number(const Run *run, const char *name)
{
    const char *value = g_hash_table_lookup(run->config, name);
    double number = value ? g_ascii_strtod(value, NULL) : 0;
    return number > 0 ? number : NAN;
}

static void extend_option(Run *run, const char *name, const char *word)
{
    const char *before = g_hash_table_lookup(run->config, name);
    if (strlen(before) < MAX_OPTION_LENGTH)
        g_hash_table_insert(run->config, g_strdup(name),
                            g_strconcat(before, *before ? " " : "", word, NULL));
}

bool gpgpusim_read_config(Run *run, const char *path, GError **error)
{
    g_autofree char *text = input_read_text(path, error);
    if (!text)
        return false;
    const char *name = NULL;
    for (char *rest = text; rest;) {
        char *line = strsep(&rest, "\n");
        line[strcspn(line, "#")] = '\0';
        /* A value may go on over several words and lines, up to the next option. */
        while (line) {
            const char *word = strsep(&line, " \t");
            if (word[0] == '-' && g_ascii_isalpha(word[1])) {
                name = word + 1;
                g_hash_table_insert(run->config, g_strdup(name), g_strdup(""));
            } else if (name && *word) {
                extend_option(run, name, word);
            }
        }
    }
    run->gpu.clock_mhz = option_number(run, "gpgpu_clock_domains");
    run->gpu.warps_per_sm = option_number(run, "gpgpu_shader_core_pipeline") / WARP_SIZE;
    run->gpu.schedulers_per_sm = option_number(run, "gpgpu_num_sched_per_core");
    return true;
}
