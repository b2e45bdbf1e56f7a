/* sweep.c: `warpsim sweep`. */
#include "sim/cli/child.h"
#include "sim/cli/commands.h"
#include "sim/cli/compiler.h"
#include "sim/cli/options.h"
#include "sim/sweep/digest.h"
#include "sim/sweep/local.h"
#include "sim/sweep/results.h"
#include "sim/sweep/slurm.h"
#include "sim/sweep/values.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MAX_JOBS = 100000 };

typedef struct order {
    char *folder, *jobs, *time_limit, *array_task;
    char **suite_lists;
    gboolean slurm, no_wait, retry, prune, collect, dry_run;

    uint64_t width; /* from `jobs`, or 0 */
    char **suites;  /* from `suite_lists`, or NULL */
    char *warpsim, *simulator;
} Order;

static void clear_order(Order *order)
{
    g_free(order->folder);
    g_free(order->jobs);
    g_free(order->time_limit);
    g_free(order->array_task);
    g_strfreev(order->suite_lists);
    g_strfreev(order->suites);
    g_free(order->warpsim);
    g_free(order->simulator);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Order, clear_order)

/* ---- The command line ----------------------------------------------------------------------- */

/* People write -j8 as they do for make, but GLib wants two words. */
static void split_jobs_option(char ***arguments)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    for (char **word = *arguments; *word; word++) {
        bool joined = g_str_has_prefix(*word, "-j") && g_ascii_isdigit((*word)[2]);
        if (joined)
            g_strv_builder_add(words, "-j");
        g_strv_builder_add(words, *word + (joined ? 2 : 0));
    }
    g_strfreev(*arguments);
    *arguments = g_strv_builder_end(words);
}

static bool parse_arguments(char ***arguments, Order *order, GError **error)
{
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &order->folder,
         "The sweep's folder (FILE's name, ending in .results)", "DIR"},
        {"suites", 'B', 0, G_OPTION_ARG_FILENAME_ARRAY, &order->suite_lists,
         "Run only these suites", "SUITE,..."},
        {"jobs", 'j', 0, G_OPTION_ARG_FILENAME, &order->jobs,
         "Runs at once (the usable cores; on Slurm, no limit)", "N"},
        {"time-limit", 0, 0, G_OPTION_ARG_FILENAME, &order->time_limit,
         "For each run, in place of the file's: 90s, 10min, 2h or none", "TIME"},
        {"slurm", 0, 0, G_OPTION_ARG_NONE, &order->slurm, "Run as a Slurm job array", NULL},
        {"no-wait", 0, 0, G_OPTION_ARG_NONE, &order->no_wait,
         "With --slurm, return once the array is in the queue", NULL},
        {"retry", 0, 0, G_OPTION_ARG_NONE, &order->retry,
         "Also repeat the runs that failed or timed out", NULL},
        {"prune", 0, 0, G_OPTION_ARG_NONE, &order->prune,
         "Remove the interval logs of complete runs", NULL},
        {"collect", 0, 0, G_OPTION_ARG_NONE, &order->collect,
         "Run nothing, and write the results so far", NULL},
        {"dry-run", 'n', 0, G_OPTION_ARG_NONE, &order->dry_run,
         "Check the file and list its runs, but change nothing", NULL},
        {"array-task", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_FILENAME, &order->array_task, NULL,
         NULL},
        {0},
    };
    g_autoptr(GOptionContext) parser = g_option_context_new("FILE");
    g_option_context_set_summary(
        parser, "Runs suites of programs and recordings over GPUs and a grid of options, and\n"
                "collects results.csv and results.json. Finished runs are never repeated, so run\n"
                "it again to go on after an interruption or an edit. FILE looks like this:\n\n"
                "  gpus = h100, a100\n"
                "  time_limit = 10 min\n"
                "  [grid]\n"
                "  l2.size = 10 MiB, 20 MiB, 40 MiB\n"
                "  [suite memory]\n"
                "  run = ./gather small\n"
                "  replay = bfs.run");
    g_option_context_set_description(parser, "Examples:\n"
                                             "  warpsim sweep caches.sweep\n"
                                             "  warpsim sweep caches.sweep -B memory --jobs 8\n"
                                             "  warpsim sweep caches.sweep --slurm --no-wait\n"
                                             "  warpscope view caches.results\n");
    g_option_context_add_main_entries(parser, entries, NULL);
    split_jobs_option(arguments);
    return g_option_context_parse_strv(parser, arguments, error);
}

static bool check_order(Order *order, GError **error)
{
    if (order->no_wait && !order->slurm)
        return fail_input(error, "--no-wait goes with --slurm");
    if (order->collect && (order->retry || order->dry_run))
        return fail_input(error, "--collect goes with neither --retry nor --dry-run");
    if (order->folder && !*order->folder)
        return fail_input(error, "a sweep's folder needs a name");
    if (order->jobs && !value_count(order->jobs, MAX_JOBS, &order->width, error)) {
        g_prefix_error(error, "--jobs %s: ", order->jobs);
        return false;
    }
    g_autofree char *list = order->suite_lists ? g_strjoinv(",", order->suite_lists) : NULL;
    order->suites = list ? value_list(*list ? list : ",", error) : NULL;
    if (list && !order->suites) {
        g_prefix_error(error, "-B %s: ", list);
        return false;
    }
    return !order->slurm || order->collect || order->dry_run || slurm_check(error);
}

/* The simulator is the library, which warpsim loads into each program. */
static bool identify_simulator(Order *order, GError **error)
{
    g_autofree char *library = child_library(error);
    order->warpsim = library ? g_file_read_link("/proc/self/exe", error) : NULL;
    order->simulator = order->warpsim ? digest_file(library, error) : NULL;
    return order->simulator != NULL;
}

static bool override_file(SweepFile *file, const Order *order, GError **error)
{
    file->prune |= order->prune;
    for (unsigned i = 0; order->time_limit && i < file->suites->len; i++) {
        Suite *suite = file->suites->pdata[i];
        if (!value_seconds(order->time_limit, &suite->rules.time_limit, error)) {
            g_prefix_error(error, "--time-limit %s: ", order->time_limit);
            return false;
        }
    }
    return true;
}

static SweepPlan *make_plan(SweepFile *file, Order *order, GError **error)
{
    g_autofree char *name = g_path_get_basename(file->path);
    if (g_str_has_suffix(name, ".gz"))
        *strrchr(name, '.') = '\0';
    g_autofree char *stem = sweep_stem(name);
    if (!order->folder)
        order->folder = g_strconcat(stem, ".results", NULL);
    if (!override_file(file, order, error) || !identify_simulator(order, error) ||
        !results_check_folder(order->folder, error))
        return NULL;
    PlanOptions options = {order->folder, order->warpsim, order->simulator, order->suites};
    return plan_new(file, &options, error);
}

/* ---- Doing it ------------------------------------------------------------------------------- */

static void list_runs(const SweepPlan *plan, bool retry)
{
    unsigned total = 0, due = 0;
    for (unsigned i = 0; i < plan->jobs->len; i++) {
        const SweepJob *job = plan->jobs->pdata[i];
        if (!job->selected)
            continue;
        total++;
        due += job_is_due(job, retry);
        printf("%-9s%s\n",
               job_is_due(job, retry) ? "to run" : outcome_status_name(job->outcome.status),
               job->title);
    }
    printf("%u of %u to run\n", due, total);
}

/* Slurm's nodes may have an sst that this machine lacks. */
static bool check_sst(const SweepPlan *plan, const Order *order, GError **error)
{
    g_autofree char *sst = g_find_program_in_path("sst");
    for (unsigned i = 0; !sst && !order->slurm && !order->collect && i < plan->rows->len; i++) {
        const ResultRow *row = &g_array_index(plan->rows, ResultRow, i);
        if (!machine_is_standalone(row->machine) && job_is_due(row->job, order->retry))
            return fail_input(error, "%s: a run under SST needs its program, sst, on PATH",
                              plan->file->sst.place);
    }
    return true;
}

/* The program gets its name only when it is whole. */
static bool compile(const Build *build, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(build->executable);
    g_autofree char *partial = g_strconcat(build->executable, ".part", NULL);
    g_autofree char *nvcc = compiler_find();
    if (!nvcc)
        return fail_input(error, "%s: " COMPILER_MISSING, build->source);
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return fail_errno(error, folder);
    console_say("compiling %s", build->source);
    return compiler_run(nvcc, build->source, build->compute_capability, partial, error) &&
           (rename(partial, build->executable) == 0 || fail_errno(error, partial));
}

static bool compile_sources(const GPtrArray *jobs, GError **error)
{
    for (unsigned i = 0; i < jobs->len; i++) {
        const Build *build = ((SweepJob *)jobs->pdata[i])->build;
        if (build && access(build->executable, X_OK) != 0 && !compile(build, error)) {
            g_prefix_error(error, "%s: ", build->place);
            return false;
        }
    }
    return true;
}

static void announce(const SweepProgress *progress, const Order *order)
{
    unsigned kept = 0, foreign = 0;
    for (unsigned i = 0; i < progress->plan->jobs->len; i++) {
        const SweepJob *job = progress->plan->jobs->pdata[i];
        if (job->selected && !job_is_due(job, order->retry)) {
            kept++;
            foreign += g_strcmp0(job->outcome.simulator, order->simulator) != 0;
        }
    }
    if (!order->collect)
        console_say("%u to run, %u finished earlier", progress->due->len, kept);
    if (foreign)
        console_say("warning: %u of the finished runs are from another build of warpsim; to do "
                    "them again, name a new folder with -o",
                    foreign);
}

static bool do_runs(SweepProgress *progress, const Order *order, int lock, Signals *signals,
                    GError **error)
{
    if (order->collect || progress->due->len == 0)
        return true;
    SlurmOptions slurm = {order->warpsim, order->width, !order->no_wait};
    unsigned cores = MAX(options_usable_cores() / progress->plan->file->threads, 1);
    return order->slurm
               ? slurm_run(progress, &slurm, signals, error)
               : local_run(progress, order->width ? order->width : cores, lock, signals, error);
}

static bool collect(const SweepPlan *plan, GError **error)
{
    for (unsigned i = 0; plan->file->prune && i < plan->jobs->len; i++) {
        const SweepJob *job = plan->jobs->pdata[i];
        if (job->selected && job->outcome.status == OUTCOME_COMPLETE &&
            !task_prune(job->task.run, error))
            return false;
    }
    return results_write_table(plan, error) && results_write_json(plan, error);
}

static int carry_out(const SweepPlan *plan, const Order *order, int lock, GError **error)
{
    g_auto(SweepProgress) progress = progress_begin(plan, order->retry);
    if (!order->collect && !compile_sources(progress.due, error))
        return EXIT_USAGE;
    announce(&progress, order);
    Signals signals = signals_watch();
    progress.began = signals_now();
    bool ran = do_runs(&progress, order, lock, &signals, error);
    console_hide_progress(&progress.console);
    if (!collect(plan, ran ? error : NULL) || !ran)
        return EXIT_FAILURE;
    bool complete = progress_summarize(plan, order->folder);
    signals_obey(&signals);
    return complete || (order->no_wait && progress.due->len > 0) ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int do_array_task(const char *tasks, GError **error)
{
    Signals signals = signals_watch();
    bool done = slurm_do_task(tasks, &signals, error);
    signals_obey(&signals);
    return done ? EXIT_SUCCESS : EXIT_USAGE;
}

int command_sweep(char ***arguments, GError **error)
{
    g_auto(Order) order = {0};
    if (!parse_arguments(arguments, &order, error) || !check_order(&order, error))
        return EXIT_USAGE;
    if (order.array_task)
        return do_array_task(order.array_task, error);
    char **operands = options_operands(*arguments);
    if (g_strv_length(operands) != 1) {
        fail_input(error, "sweep takes one file; see `warpsim sweep --help`");
        return EXIT_USAGE;
    }
    g_autoptr(SweepFile) file = sweep_file_read(*operands, error);
    g_autoptr(SweepPlan) plan = file ? make_plan(file, &order, error) : NULL;
    if (!plan)
        return EXIT_USAGE;
    if (order.dry_run) {
        list_runs(plan, order.retry);
        return EXIT_SUCCESS;
    }
    int lock = check_sst(plan, &order, error) ? results_open(plan, error) : -1;
    if (lock < 0)
        return EXIT_USAGE;
    int status = carry_out(plan, &order, lock, error);
    close(lock);
    return status;
}
