/* gpgpusim.c: find a GPGPU-Sim run's files, and name and count its launches. */
#include "logparse/read/gpgpusim.h"

#include <glib/gstdio.h>
#include <math.h>

#include "logparse/base/input.h"
#include "logparse/base/names.h"
#include "logparse/base/text.h"
#include "logparse/model/run_builder.h"
#include "logparse/read/gpgpusim_output.h"
#include "logparse/read/run_folder.h"
#include "logparse/read/source/ptx_map.h"
#include "logparse/series/derived.h"
#include "logparse/series/extent.h"

/* Bounds the search, since a log may lie in a folder of unrelated files, such as a home folder. */
enum { MAX_FILES_TRIED = 200 };

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* The paths of the regular files in the folder, sorted. */
static GPtrArray *list_files(const char *folder)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name = NULL; listing && (name = g_dir_read_name(listing));) {
        char *path = input_path_inside(folder, name);
        if (path)
            g_ptr_array_add(paths, path);
    }
    g_ptr_array_sort(paths, compare_names);
    return paths;
}

static bool matches_any(const char *path, const char *patterns)
{
    g_auto(GStrv) list = g_strsplit(patterns, " ", -1);
    g_autofree char *name = g_ascii_strdown(file_base_name(path), -1);
    for (char **pattern = list; *pattern; pattern++)
        if (g_pattern_match_simple(*pattern, name))
            return true;
    return false;
}

/* Makes the newest of the matching files the log. Returns how many match. */
static unsigned choose_newest(Run *run, const GPtrArray *paths, const char *patterns)
{
    unsigned count = 0;
    time_t newest = 0;
    for (unsigned i = 0; i < paths->len; i++) {
        GStatBuf status;
        if (!matches_any(paths->pdata[i], patterns) || g_stat(paths->pdata[i], &status) != 0)
            continue;
        if (count++ == 0 || status.st_mtime >= newest) {
            newest = status.st_mtime;
            set_text(&run->files.log, paths->pdata[i]);
        }
    }
    return count;
}

static void find_files(Run *run, const GPtrArray *paths)
{
    RunFiles *files = &run->files;
    g_ptr_array_set_size(files->ptx, 0);
    for (unsigned i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        if (matches_any(path, GPGPUSIM_INST_STATS))
            set_text(&files->inst_stats, path);
        else if (matches_any(path, "lines.csv"))
            set_text(&files->lines, path);
        else if (matches_any(path, "*.ptx"))
            g_ptr_array_add(files->ptx, g_strdup(path));
        else if (matches_any(path, "*.cu *.cuh *.h *.hpp *.c *.cc *.cpp *.cl *.inl"))
            g_hash_table_insert(files->sources, text_from_bytes(file_base_name(path)),
                                g_strdup(path));
    }
}

bool gpgpusim_find_log(Run *run, GError **error)
{
    g_autoptr(GPtrArray) paths = list_files(run->files.folder);
    unsigned count = choose_newest(run, paths, GPGPUSIM_LOG_PREFIX "*");
    if (count == 0)
        count = choose_newest(run, paths, "*.log.gz intervals.log");
    if (count > 1)
        run_warn(run, "%s: the folder has %u logs, and this is the newest; name another to open it",
                 run->files.log, count);
    if (paths->len == 0)
        return logparse_fail(
            error, LOGPARSE_ERROR_FORMAT,
            "%s: the folder has no files: no run has started in it, or one was killed as it did",
            run->path);
    find_files(run, paths);
    return count > 0 || run->files.inst_stats || run->files.lines ||
           logparse_fail(error, LOGPARSE_ERROR_FORMAT,
                         "%s: the folder has no " RUN_MANIFEST " and no " GPGPUSIM_LOG_PREFIX
                         "*.log.gz; GPGPU-Sim writes one when given -visualizer_enabled 1",
                         run->path);
}

/* Warns only on the first reading, since a refresh would find the same faults again. A file that
 * merely lies beside a log is not worth a warning. */
static void warn_of_ignored_file(Run *run, const char *message)
{
    if (run->generation == 0 && !run->files.log_alone)
        run_warn(run, "%s; the file is ignored", message);
}

/* The launches of whichever file reports the most. Sets *source to that file. */
static GArray *find_reported_launches(Run *run, const GPtrArray *paths, const char **source)
{
    GArray *best = reported_launches_new();
    for (unsigned i = 0, tried = 0; i < paths->len && tried < MAX_FILES_TRIED; i++) {
        const char *path = paths->pdata[i];
        g_autoptr(GError) error = NULL;
        g_autoptr(GArray) launches = NULL;
        if (matches_any(path, "kernels.csv"))
            launches = gpgpusim_read_kernels_csv(path, &error);
        else if (matches_any(path, "*.txt *.txt.gz *.log *.o?* *out* *stats*") &&
                 g_strcmp0(path, run->files.log) != 0)
            launches = gpgpusim_read_output(path);
        tried += launches != NULL;
        if (error)
            warn_of_ignored_file(run, error->message);
        if (launches && launches->len > best->len) {
            g_array_unref(best);
            best = g_steal_pointer(&launches);
            *source = path;
        }
    }
    return best;
}

static void add_launches(Run *run, const GPtrArray *paths)
{
    const char *source = NULL;
    g_autoptr(GArray) known = find_reported_launches(run, paths, &source);
    if (!sample_times_merge_launches(run, known)) {
        g_autofree char *message = message_printf("%s: its launches are not the log's", source);
        warn_of_ignored_file(run, message);
    }
    g_autofree char *config = input_path_inside(run->files.folder, "gpgpusim.config");
    g_autoptr(GError) error = NULL;
    if (config && !gpgpusim_read_config(run, config, &error))
        warn_of_ignored_file(run, error->message);
}

/* ---- Names from CFLog ----------------------------------------------------------------------- */

static GPtrArray *load_ptx_maps(const Run *run)
{
    GPtrArray *maps = g_ptr_array_new_with_free_func((GDestroyNotify)ptx_map_free);
    for (unsigned i = 0; i < MIN(run->files.ptx->len, MAX_FILES_TRIED); i++) {
        g_autofree char *text = input_read_text(run->files.ptx->pdata[i], NULL);
        g_auto(GStrv) lines = g_strsplit(text ? text : "", "\n", -1);
        g_ptr_array_add(maps, ptx_map_new(lines));
    }
    return maps;
}

/* The kernel that the counted PTX lines lie in, or NULL. CFLog does not say which PTX file it
 * means, so every file must agree on the kernel. */
static const char *kernel_of_lines(const GArray *counts, const GPtrArray *maps)
{
    const char *symbol = NULL;
    for (unsigned line = 0; line < counts->len; line++) {
        for (unsigned i = 0; i < maps->len && g_array_index(counts, double, line) > 0; i++) {
            const char *entry = ptx_map_entry(maps->pdata[i], line);
            if (entry && symbol && !g_str_equal(entry, symbol))
                return NULL;
            symbol = entry ? entry : symbol;
        }
    }
    return symbol;
}

static void name_launches(Run *run)
{
    g_autoptr(GPtrArray) maps = NULL;
    for (unsigned i = 0; i < run->launches->len && run->files.ptx->len; i++) {
        Launch *launch = run->launches->pdata[i];
        if (launch->named || launch->end_sample == launch->first_sample)
            continue;
        maps = maps ? maps : load_ptx_maps(run);
        g_autoptr(GArray) counts =
            cflog_sum_lines(run, ALL_SMS, launch->end_sample - 1, launch->end_sample);
        const char *symbol = kernel_of_lines(counts, maps);
        if (symbol) {
            g_free(launch->kernel);
            launch->kernel = kernel_name(symbol);
            launch->symbol = g_strdup(symbol);
            launch->named = true;
        }
    }
}

/* ---- Counters ------------------------------------------------------------------------------- */

static const DerivedMetric LOG_COUNTERS[] = {
#define LOG_COUNTER(...) {__VA_ARGS__},
#include "logparse/read/log_counters.def"
#undef LOG_COUNTER
};

static void add_counter_to_launches(Run *run, const DerivedMetric *counter)
{
    g_autoptr(Series) series = series_from_formulas(run, counter);
    if (!series || series->row_count != 1)
        return;
    run_add_counter(run, counter->name, counter->unit, counter->group, counter->meaning);
    for (unsigned i = 0; i < run->launches->len; i++) {
        Launch *launch = run->launches->pdata[i];
        RangeStatistics range =
            series_statistics(run, series, 0, launch->first_sample, launch->end_sample);
        if (range.samples && isnan(counters_get(launch->counters, counter->name)))
            counters_set(launch->counters, counter->name,
                         series->additive ? range.sum : range.mean);
    }
}

void gpgpusim_find_launches(Run *run, bool has_times)
{
    g_autoptr(GPtrArray) paths = list_files(run->files.folder);
    find_files(run, paths);
    if (has_times) {
        run_clear_launches(run);
        sample_times_add_launches(run);
    } else {
        add_launches(run, paths);
    }
    const Metric *per_sm = run_metric(run, "shaderinsncount");
    run->gpu.sms = per_sm ? (double)per_sm->rows->len : NAN;

    run_finish_launches(run); /* names and counters come from each launch's samples */
    name_launches(run);
    for (size_t i = 0; i < G_N_ELEMENTS(LOG_COUNTERS); i++)
        add_counter_to_launches(run, &LOG_COUNTERS[i]);
}
