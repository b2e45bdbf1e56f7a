/* explainer.c: which launches get a snapshot, which are kept, and which are simulated again. */
#include "sim/explain/explainer.h"

#include "sim/explain/gains.h"
#include "sim/explain/snapshot.h"
#include "sim/gpu/ideal_rule.h"

#include <inttypes.h>

enum {
    MOST_EXPLAINED = 4,
    LEAST_SHARE_PCT = 5, /* of all kernels' cycles */
    MOST_KEPT = 8,       /* snapshots of launches that have ended */
    MOST_RUNNING = 8,    /* and of those that have not */
    /* An experiment is given up at this many times the launch's cycles. It may be waiting for the
     * host, which it does not have. */
    PATIENCE = 2,
};

/* A launch that can be simulated again. */
typedef struct specimen {
    Snapshot *snapshot; /* NULL if there is none */
    uint64_t index;
    Cycle cycles;
    GArray *experiments;
} Specimen;

/* What is known of one kernel. */
typedef struct study {
    char *name, *symbol;
    Cycle cycles; /* of all its launches */
    uint64_t launches, next_snapshot, most_threads;
    Specimen running, kept;
} Study;

struct explainer {
    Gpu *gpu;
    const Config *config;
    GpuOptions options;
    const AddressSpace *memory;
    Recorder *recorder;
    const LaunchRequest *request; /* the one that a snapshot is being taken for */
    GHashTable *by_symbol;
    GPtrArray *kept; /* the Studies that have a kept specimen */
    unsigned running;
    Cycle cycles; /* of all launches */
    bool has_warned;
};

static void clear_specimen(Specimen *specimen)
{
    g_clear_pointer(&specimen->snapshot, snapshot_free);
    g_clear_pointer(&specimen->experiments, g_array_unref);
}

static void free_study(void *data)
{
    Study *study = data;
    clear_specimen(&study->running);
    clear_specimen(&study->kept);
    g_free(study->name);
    g_free(study->symbol);
    g_free(study);
}

static void warn(const Explainer *explainer, const Study *study, const char *cause)
{
    g_autofree char *message = g_strdup_printf("--explain: %s: %s", study->name, cause);
    explainer->options.warn(explainer->options.user, message);
}

static int longest_first(const void *left, const void *right)
{
    Cycle a = (*(Study *const *)left)->cycles, b = (*(Study *const *)right)->cycles;
    return (a < b) - (a > b);
}

/* ---- While the program runs ---- */

/* An experiment is its limit in cycles, and the texts of its rules. */
#define EXPERIMENT_TYPE "(taay)"
#define EXPERIMENT_FORMAT "(t^aay)"

static uint64_t run_experiment(void *user, GVariant *experiment)
{
    const Explainer *explainer = user;
    Cycle limit;
    g_auto(GStrv) rules = NULL;
    g_variant_get(experiment, EXPERIMENT_FORMAT, &limit, &rules);
    return gpu_try_launch(explainer->gpu, explainer->request, (const char *const *)rules, limit);
}

static Study *study_of(Explainer *explainer, const LaunchRequest *request)
{
    Study *study = g_hash_table_lookup(explainer->by_symbol, request->kernel->symbol);
    if (!study) {
        study = g_new0(Study, 1);
        study->name = g_strdup(request->name);
        study->symbol = g_strdup(request->kernel->symbol);
        g_hash_table_insert(explainer->by_symbol, study->symbol, study);
    }
    return study;
}

/* A fork takes milliseconds, so a kernel gets one only when its number of launches has doubled, or
 * the size of its grid has. */
void explainer_note_launch(Explainer *explainer, const LaunchRequest *request)
{
    if (!request->timed)
        return;
    Study *study = study_of(explainer, request);
    uint64_t threads = dim3_volume(request->grid) * dim3_volume(request->block);
    bool is_due = ++study->launches >= study->next_snapshot || threads / 2 >= study->most_threads;
    if (!is_due || study->running.snapshot || explainer->running == MOST_RUNNING)
        return;
    study->next_snapshot = 2 * study->launches;
    study->most_threads = MAX(study->most_threads, threads);

    g_autoptr(GError) error = NULL;
    explainer->request = request;
    study->running = (Specimen){.index = gpu_launch_count(explainer->gpu)};
    study->running.snapshot = snapshot_take(explainer->memory, run_experiment, explainer,
                                            explainer->options.threads, &error);
    explainer->running += !error;
    if (error && !explainer->has_warned)
        warn(explainer, study, error->message);
    explainer->has_warned |= error != NULL;
}

/* A later launch is more typical than the first, whose code is cold, unless it is much shorter. */
static void note_end(void *user, const LaunchReport *launch)
{
    Explainer *explainer = user;
    if (!launch->timed)
        return;
    Study *study = g_hash_table_lookup(explainer->by_symbol, launch->symbol);
    study->cycles += launch->cycles;
    explainer->cycles += launch->cycles;
    if (!study->running.snapshot || study->running.index != launch->index)
        return;
    explainer->running--;
    if (!study->kept.snapshot) {
        g_ptr_array_add(explainer->kept, study);
    } else if (3 * launch->cycles < 2 * study->kept.cycles) {
        clear_specimen(&study->running);
        return;
    }
    clear_specimen(&study->kept);
    study->kept = (Specimen){g_steal_pointer(&study->running.snapshot), launch->index,
                             launch->cycles, suspects_choose(launch, explainer->config)};
    if (explainer->kept->len > MOST_KEPT) {
        g_ptr_array_sort(explainer->kept, longest_first);
        clear_specimen(&((Study *)g_ptr_array_steal_index(explainer->kept, MOST_KEPT))->kept);
    }
}

Explainer *explainer_new(Gpu *gpu, const Config *config, const GpuOptions *options,
                         const AddressSpace *memory, Recorder *recorder)
{
    Explainer *explainer = g_new(Explainer, 1);
    *explainer = (Explainer){
        .gpu = gpu,
        .config = config,
        .options = *options,
        .memory = memory,
        .recorder = recorder,
        .by_symbol = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_study),
        .kept = g_ptr_array_new(),
    };
    recorder_watch_launches(recorder, note_end, explainer);
    return explainer;
}

void explainer_free(Explainer *explainer)
{
    g_hash_table_unref(explainer->by_symbol);
    g_ptr_array_unref(explainer->kept);
    g_free(explainer);
}

/* ---- When it has ended ---- */

static GStrv rules_of(const Experiment *experiment)
{
    g_autoptr(GStrvBuilder) rules = g_strv_builder_new();
    const char *kind = ideal_name(experiment->kind);
    if (experiment->lines->len == 0)
        g_strv_builder_add(rules, kind);
    for (unsigned i = 0; i < experiment->lines->len; i++) {
        const SuspectLine *line = &g_array_index(experiment->lines, SuspectLine, i);
        g_autofree char *rule = g_strdup_printf("%s@%s:%" PRIu32, kind, line->file, line->line);
        g_strv_builder_add(rules, rule);
    }
    return g_strv_builder_end(rules);
}

/* Fills in each experiment's cycles, and returns those of the launch as it was; 0 on failure. They
 * differ from the run's own if later launches overlapped it, since those do not start here. */
static Cycle simulate_again(const Explainer *explainer, const Specimen *specimen)
{
    GArray *experiments = specimen->experiments;
    Cycle limit = PATIENCE * specimen->cycles, results[1 + MAX_EXPERIMENTS];
    GVariantBuilder list;
    g_variant_builder_init(&list, G_VARIANT_TYPE("a" EXPERIMENT_TYPE));
    g_variant_builder_add(&list, EXPERIMENT_FORMAT, limit, (const char *[]){NULL});
    for (unsigned i = 0; i < experiments->len; i++) {
        g_auto(GStrv) rules = rules_of(&g_array_index(experiments, Experiment, i));
        g_variant_builder_add(&list, EXPERIMENT_FORMAT, limit, rules);
    }
    g_autoptr(GVariant) all = g_variant_ref_sink(g_variant_builder_end(&list));
    if (!snapshot_run(specimen->snapshot, all, explainer->options.interrupted, results))
        return 0;
    for (unsigned i = 0; i < experiments->len; i++)
        g_array_index(experiments, Experiment, i).cycles = results[1 + i];
    return results[0];
}

char *explainer_run(Explainer *explainer)
{
    GString *text = g_string_new(NULL);
    json_t *explained = json_array();
    g_ptr_array_sort(explainer->kept, longest_first);
    for (unsigned i = 0; i < MIN(explainer->kept->len, MOST_EXPLAINED); i++) {
        const Study *study = explainer->kept->pdata[i];
        const atomic_bool *interrupted = explainer->options.interrupted;
        if ((i > 0 && 100 * study->cycles < LEAST_SHARE_PCT * explainer->cycles) ||
            (interrupted && atomic_load(interrupted)))
            break;
        Gains gains = {study->kept.index, study->name, study->symbol,
                       simulate_again(explainer, &study->kept), study->kept.experiments};
        if (!gains.cycles) {
            warn(explainer, study,
                 "its launch did not end when simulated again. It may wait for the host or for "
                 "later work, or the experiment was stopped");
            continue;
        }
        gains_sort(&gains);
        json_array_append_new(explained, gains_to_json(&gains));
        gains_describe(&gains, text);
    }
    recorder_add_member(explainer->recorder, "explained", explained);
    return g_string_free(text, false);
}
