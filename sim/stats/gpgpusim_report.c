/* gpgpusim_report.c: sums the launches, and gives the sums GPGPU-Sim's names. */
#include "sim/stats/gpgpusim_report.h"

#include "sim/config/gpgpusim.h"
#include "sim/stats/folder.h"
#include "sim/stats/run_files.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

enum { SECTOR = 32, LINES_PAUSE_US = G_USEC_PER_SEC };

struct gpgpusim_report {
    const Config *config;
    int64_t start_us;
    Folder here; /* the working directory at the start */
    char *ptx_name;

    Counts total;
    uint64_t blocks;
    Cycle cycles;   /* in which any launch was running */
    Cycle last_end; /* of the launches so far */

    const char *lines_name; /* the file of line statistics, or NULL if they are turned off */
    GTree *lines;           /* a LineReport for each PTX line, by its number */
    int64_t lines_due_us;
};

static int compare_numbers(const void *a, const void *b, void *user G_GNUC_UNUSED)
{
    return (GPOINTER_TO_UINT(a) > GPOINTER_TO_UINT(b)) -
           (GPOINTER_TO_UINT(a) < GPOINTER_TO_UINT(b));
}

/* Accel-Sim's run_simulations.py searches the library for this text, and names its jobs after it.
 */
__attribute__((used)) static const char BUILD_NAME[] = "gpgpu-sim_git-commit-warpsim-" VERSION;

GpgpusimReport *gpgpusim_report_new(const Config *config)
{
    GpgpusimReport *report = g_new0(GpgpusimReport, 1);
    report->config = config;
    report->start_us = g_get_monotonic_time();
    folder_init(&report->here, ".");
    report->lines_name = config->gpgpusim ? config->gpgpusim->line_statistics : GPGPUSIM_LINES;
    report->lines = g_tree_new_full(compare_numbers, NULL, NULL, g_free);
    puts("*** warpsim, in place of GPGPU-Sim [build warpsim-" VERSION "] ***");
    return report;
}

/* ---- gpgpu_inst_stats.txt ---- */

#define N(counter) (counts->of[COUNT_##counter])

static void add_line(GpgpusimReport *report, const LineReport *line)
{
    LineReport *sum = g_tree_lookup(report->lines, GUINT_TO_POINTER(line->ptx_line));
    if (!sum) {
        sum = g_new0(LineReport, 1);
        sum->ptx_line = line->ptx_line;
        g_tree_insert(report->lines, GUINT_TO_POINTER(line->ptx_line), sum);
    }
    sum->executions += line->executions;
    counts_add(&sum->counts, &line->counts);
}

static double ratio(double part, double whole)
{
    return whole > 0 ? part / whole : 0;
}

static void append_line(GString *text, const char *file, const LineReport *line)
{
    const Counts *counts = &line->counts;
    double threads = ratio(N(THREAD_INSTRUCTIONS), N(WARP_INSTRUCTIONS));
    const uint64_t columns[] = {
        line->executions,
        (uint64_t)(counts_warp_cycles(counts) * threads + 0.5),
        N(DRAM_READ_BYTES) + N(DRAM_WRITE_BYTES),
        N(SHARED_WAVEFRONTS),
        N(SHARED_LOAD_REQUESTS) + N(SHARED_STORE_REQUESTS),
        N(L1_LOAD_SECTORS) + N(L1_STORE_SECTORS) + N(L1_ATOMIC_SECTORS),
        N(L1_LOAD_REQUESTS) + N(L1_STORE_REQUESTS) + N(L1_ATOMIC_REQUESTS),
        N(STALL_MEMORY),
        N(DIVERGENT_BRANCHES),
    };
    g_string_append_printf(text, "%s %u : ", file, line->ptx_line);
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
        g_string_append_printf(text, "%" PRIu64 " ", columns[i]);
    g_string_append_c(text, '\n');
}

static void write_lines(GpgpusimReport *report)
{
    if (!report->lines_name || g_tree_nnodes(report->lines) == 0)
        return;
    g_autoptr(GString) text =
        g_string_new("kernel line : count latency dram_traffic smem_bk_conflicts smem_warp "
                     "gmem_access_generated gmem_warp exposed_latency warp_divergence\n");
    for (GTreeNode *node = g_tree_node_first(report->lines); node; node = g_tree_node_next(node))
        append_line(text, report->ptx_name, g_tree_node_value(node));
    g_autofree char *path = g_canonicalize_filename(report->lines_name, report->here.path);
    if (!report->here.failure)
        g_file_set_contents_full(path, text->str, (gssize)text->len,
                                 G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING,
                                 0666, &report->here.failure);
    report->lines_due_us = g_get_monotonic_time() + LINES_PAUSE_US;
}

/* ---- stdout ---- */

static void print_count(const char *name, uint64_t value)
{
    printf("%s = %" PRIu64 "\n", name, value);
}

static void print_launch(const GpgpusimReport *report, const LaunchReport *launch)
{
    const Counts *counts = &launch->counts;
    uint64_t instructions = report->total.of[COUNT_THREAD_INSTRUCTIONS];
    uint64_t l2_sectors = N(L2_READ_SECTORS) + N(L2_WRITE_SECTORS) + N(L2_ATOMIC_SECTORS);
    printf("kernel_name = %s \n", launch->symbol);
    printf("kernel_launch_uid = %" PRIu64 " \n", launch->index + 1);
    print_count("kernel_stream_id", launch->stream);
    print_count("gpu_sim_cycle", launch->cycles);
    print_count("gpu_sim_insn", N(THREAD_INSTRUCTIONS));
    printf("gpu_ipc = %12.4f\n", ratio(N(THREAD_INSTRUCTIONS), launch->cycles));
    print_count("gpu_tot_sim_cycle", report->cycles);
    print_count("gpu_tot_sim_insn", instructions);
    printf("gpu_tot_ipc = %12.4f\n", ratio(instructions, report->cycles));
    print_count("gpu_tot_issued_cta", report->blocks);
    printf("gpu_occupancy = %.4f%% \n", launch->occupancy_pct);
    printf("L2_BW  = %12.4f GB/Sec\n",
           ratio(l2_sectors * SECTOR, launch->cycles) * report->config->clock_mhz / 1000);
}

/* A sector that is already on its way is a hit here, so none is an MSHR_HIT. */
static void print_accesses(const char *cache, const char *kind, uint64_t hits, uint64_t misses)
{
    const struct {
        const char *name;
        uint64_t count;
    } rows[] = {{"HIT", hits}, {"MISS", misses}, {"MSHR_HIT", 0}, {"TOTAL_ACCESS", hits + misses}};
    for (size_t i = 0; hits + misses > 0 && i < G_N_ELEMENTS(rows); i++)
        printf("\t%s_stats_breakdown[GLOBAL_ACC_%s][%s] = %" PRIu64 "\n", cache, kind, rows[i].name,
               rows[i].count);
}

static void print_totals(const Counts *counts)
{
    puts("Total_core_cache_stats:");
    print_accesses("Total_core_cache", "R", N(L1_LOAD_HITS), N(L1_LOAD_MISSES));
    print_accesses("Total_core_cache", "W", 0, N(L1_STORE_SECTORS) - N(L1_STORE_BYPASSES));
    print_count("gpgpu_n_tot_thrd_icount", N(THREAD_INSTRUCTIONS));
    print_count("gpgpu_n_tot_w_icount", N(WARP_INSTRUCTIONS));
    print_count("gpgpu_n_shmem_bkconflict", N(SHARED_BANK_CONFLICTS));
    print_count("gpgpu_n_l1cache_bkconflict", N(L1_BANK_CONFLICTS));
    print_count("total dram reads", N(DRAM_READ_BYTES) / SECTOR);
    print_count("total dram writes", N(DRAM_WRITE_BYTES) / SECTOR);
    uint64_t misses = N(L2_READ_MISSES) + N(L2_WRITE_MISSES);
    uint64_t accesses = misses + N(L2_READ_HITS) + N(L2_WRITE_HITS);
    print_count("L2_total_cache_accesses", accesses);
    print_count("L2_total_cache_misses", misses);
    printf("L2_total_cache_miss_rate = %.4f\n", ratio(misses, accesses));
    puts("L2_total_cache_breakdown:");
    print_accesses("L2_cache", "R", N(L2_READ_HITS), N(L2_READ_MISSES));
    print_accesses("L2_cache", "W", N(L2_WRITE_HITS), N(L2_WRITE_MISSES));
}

static void print_speed(const GpgpusimReport *report)
{
    double elapsed = (double)(g_get_monotonic_time() - report->start_us) / G_USEC_PER_SEC;
    unsigned seconds = MAX((unsigned)elapsed, 1);
    double cycle_rate = ratio(report->cycles, elapsed);
    printf("gpgpu_simulation_time = %u days, %u hrs, %u min, %u sec (%u sec)\n", seconds / 86400,
           seconds / 3600 % 24, seconds / 60 % 60, seconds % 60, seconds);
    printf("gpgpu_simulation_rate = %.0f (inst/sec)\n",
           ratio(report->total.of[COUNT_THREAD_INSTRUCTIONS], elapsed));
    printf("gpgpu_simulation_rate = %.0f (cycle/sec)\n", cycle_rate);
    printf("gpgpu_silicon_slowdown = %.0fx\n", ratio(report->config->clock_mhz * 1e6, cycle_rate));
}

static void add_launch(void *user, const LaunchReport *launch)
{
    GpgpusimReport *report = user;
    Cycle end = launch->start_cycle + launch->cycles;
    /* Launches may overlap, so count only the part of this one that lies after all earlier ends. */
    report->cycles += end - CLAMP(report->last_end, launch->start_cycle, end);
    report->last_end = MAX(report->last_end, end);
    report->blocks += (uint64_t)launch->grid[0] * launch->grid[1] * launch->grid[2];
    counts_add(&report->total, &launch->counts);
    for (uint32_t i = 0; i < launch->line_count; i++)
        add_line(report, &launch->lines[i]);

    print_launch(report, launch);
    print_totals(&report->total);
    print_speed(report);
    fflush(stdout);
    if (g_get_monotonic_time() >= report->lines_due_us)
        write_lines(report);
}

/* ---- The start and the end ---- */

/* Links a file of the run folder into the working directory, so that it grows in both places. */
static void link_here(GpgpusimReport *report, const char *folder, const char *file,
                      const char *name)
{
    g_autofree char *from = g_build_filename(folder, file, NULL);
    g_autofree char *to = g_build_filename(report->here.path, name, NULL);
    unlink(to);
    if (link(from, to) != 0 && symlink(from, to) != 0 && !report->here.failure)
        report->here.failure = g_error_new(G_FILE_ERROR, g_file_error_from_errno(errno),
                                           "%s: cannot write: %s", to, g_strerror(errno));
}

void gpgpusim_report_follow(GpgpusimReport *report, Recorder *recorder, const char *folder,
                            const char *program)
{
    const Config *config = report->config;
    g_autofree char *stem = g_strdelimit(g_path_get_basename(program), " \t\n", '_');
    report->ptx_name = g_strdup_printf("%s.1.sm_%u.ptx", stem, config->compute_capability);
    link_here(report, folder, PTX_FILE, report->ptx_name);
    if (config->gpgpusim && config->gpgpusim->visualizer) {
        g_autoptr(GDateTime) now = g_date_time_new_now_local();
        g_autofree char *name =
            g_date_time_format(now, "gpgpusim_visualizer__%a-%b-%d-%H-%M-%S-%Y.log.gz");
        link_here(report, folder, INTERVALS_FILE, name);
    }
    recorder_watch_launches(recorder, add_launch, report);
}

bool gpgpusim_report_finish(GpgpusimReport *report, RunEnd ending, GError **error)
{
    write_lines(report);
    bool written = folder_check(&report->here, error);
    if (ending == RUN_END_CYCLE_LIMIT)
        puts("GPGPU-Sim: ** break due to reaching the maximum cycles (or instructions) **");
    if (written && ending != RUN_END_FAILURE)
        puts("GPGPU-Sim: *** exit detected ***");
    fflush(stdout);
    g_tree_unref(report->lines);
    g_free(report->ptx_name);
    folder_clear(&report->here);
    g_free(report);
    return written;
}
