/* gpgpusim_pairing.c: ranks the outputs by how well they fit, then by length and by age. */
#include "logparse/read/gpgpusim_pairing.h"

#include <glib/gstdio.h>
#include <math.h>

#include "logparse/base/input.h"
#include "logparse/base/quantity.h"
#include "logparse/base/text.h"
#include "logparse/model/run_builder.h"
#include "logparse/read/source/inst_stats.h"

/* The statistics by line also count threads whose guard was false, and the output does not. */
#define MOST_INSTRUCTION_RATIO 2.0

typedef struct output_fit {
    GpgpusimOutput *output;
    bool fits_log;
    double cycles, instructions; /* at its end */
    double ratio; /* of its instructions and the statistics', the larger first; 1 if not known */
    time_t modified;
} OutputFit;

/* NAN if there are no statistics by line, or they cannot be read. */
static double instructions_by_line(const Run *run)
{
    const char *path = run->files.inst_stats;
    g_autofree char *text = path ? input_read_text(path, NULL) : NULL;
    g_autoptr(LineStats) stats = text ? inst_stats_parse(path, text, NULL) : NULL;
    int column = stats ? line_stats_find(stats, "thread_instructions") : -1;
    double sum = 0;
    for (unsigned i = 0; column >= 0 && i < stats->records->len; i++)
        sum += line_stats_record(stats, i)->values[column];
    return sum > 0 ? sum : NAN;
}

static OutputFit measure_fit(Run *run, GpgpusimOutput *output, double by_line)
{
    OutputFit fit = {.output = output,
                     .fits_log = sample_times_merge_launches(run, output->launches)};
    for (unsigned i = 0; i < output->launches->len; i++) {
        const ReportedLaunch *launch = &g_array_index(output->launches, ReportedLaunch, i);
        fit.cycles = fmax(fit.cycles, launch->start_cycle) + launch->cycles;
        fit.instructions = launch->instructions_before + launch->instructions;
    }
    fit.ratio = fmax(fmax(fit.instructions / by_line, by_line / fit.instructions), 1);
    GStatBuf status;
    fit.modified = g_stat(output->path, &status) == 0 ? status.st_mtime : 0;
    return fit;
}

static int compare_fits(const void *left, const void *right)
{
    const OutputFit *a = left, *b = right;
    if (a->fits_log != b->fits_log)
        return a->fits_log ? -1 : 1;
    if (a->ratio != b->ratio)
        return a->ratio < b->ratio ? -1 : 1;
    if (a->output->launches->len != b->output->launches->len)
        return a->output->launches->len > b->output->launches->len ? -1 : 1;
    return (a->modified < b->modified) - (a->modified > b->modified);
}

static void warn_of_doubt(Run *run, const GArray *fits, double by_line)
{
    const OutputFit *best = &g_array_index(fits, OutputFit, 0);
    const char *path = best->output->path;
    if (!best->fits_log) {
        run_warn(run, "%s: its launches are not the log's; the file is ignored", path);
        return;
    }
    if (best->ratio > MOST_INSTRUCTION_RATIO)
        run_warn(run, "%s: it has %s instructions and %s has %s, so they may be of different runs",
                 path, quantity_count(best->instructions).text,
                 file_base_name(run->files.inst_stats), quantity_count(by_line).text);
    bool is_exact = best->instructions == by_line;
    for (const OutputFit *other = best + 1; other < best + fits->len; other++) {
        if (other->fits_log && other->cycles != best->cycles &&
            other->ratio <= (is_exact ? 1 : MOST_INSTRUCTION_RATIO)) {
            run_warn(run,
                     "%s: this output is used, with %s cycles, but %s has %s and may be the run's "
                     "too; name an output to open it by itself",
                     path, quantity_count(best->cycles).text, file_base_name(other->output->path),
                     quantity_count(other->cycles).text);
            return;
        }
    }
}

const GpgpusimOutput *gpgpusim_pair_output(Run *run, const GPtrArray *outputs, bool warns)
{
    if (outputs->len == 0)
        return NULL;
    double by_line = instructions_by_line(run);
    g_autoptr(GArray) fits = g_array_new(FALSE, FALSE, sizeof(OutputFit));
    for (unsigned i = 0; i < outputs->len; i++) {
        OutputFit fit = measure_fit(run, outputs->pdata[i], by_line);
        g_array_append_val(fits, fit);
    }
    g_array_sort(fits, compare_fits);
    if (warns)
        warn_of_doubt(run, fits, by_line);
    const OutputFit *best = &g_array_index(fits, OutputFit, 0);
    return best->fits_log ? best->output : NULL;
}
