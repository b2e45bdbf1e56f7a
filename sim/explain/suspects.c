/* suspects.c: a weight for each kind of fault, at each of the user's lines. */
#include "sim/explain/suspects.h"

#include <string.h>

static const double LEAST_WEIGHT = 0.01;  /* of the launch's cycles */
static const double LEAST_OF_KIND = 0.05; /* of the weight of its kind's heaviest line */
static const double LEAST_WASTE = 0.15;   /* of a line's sectors or passes */
static const double BUSY_PCT = 40;        /* a unit that is used less is no suspect */

/* The sums over the PTX lines that belong to one line of the user's, or to the whole launch. */
typedef struct user_line {
    const char *file; /* interned; NULL if unknown */
    uint32_t line;
    Counts counts;
    Details details;
} UserLine;

typedef struct evidence {
    const LaunchReport *launch;
    const Config *config;
    UserLine all;
    GPtrArray *lines;
} Evidence;

/* ---- The user's lines ---- */

/* Whether a path is that of a header of the CUDA toolkit or of the system. */
static bool is_library_file(const char *path)
{
    static const char *const patterns[] = {"*/targets/*/include/*", "*/bin/../*include/*",
                                           "/usr/*include/*"};
    for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++)
        if (g_pattern_match_simple(patterns[i], path))
            return true;
    return false;
}

/* The innermost place that is not in a library, or else the kernel's own line. */
static UserLine place_of(const LineReport *report)
{
    UserLine place = {.file = g_intern_string(report->file), .line = report->line};
    if (!place.file || !is_library_file(place.file))
        return place;
    g_auto(GStrv) sites = g_strsplit(report->inlined_at, "|", -1);
    for (char **site = sites; *site && is_library_file(place.file); site++) {
        char *colon = strrchr(*site, ':');
        if (!colon)
            continue;
        *colon = '\0';
        place.file = g_intern_string(*site);
        place.line = (uint32_t)g_ascii_strtoull(colon + 1, NULL, 10);
    }
    return place;
}

static void add_report(UserLine *sum, const LineReport *report)
{
    counts_add(&sum->counts, &report->counts);
    details_add(&sum->details, &report->details);
}

static void gather_lines(Evidence *evidence)
{
    g_autoptr(GHashTable) by_place = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (uint32_t i = 0; i < evidence->launch->line_count; i++) {
        const LineReport *report = &evidence->launch->lines[i];
        UserLine place = place_of(report);
        char *key = g_strdup_printf("%p:%u", (const void *)place.file, place.line);
        UserLine *line = g_hash_table_lookup(by_place, key);
        if (!line) {
            line = g_memdup2(&place, sizeof place);
            g_ptr_array_add(evidence->lines, line);
        }
        g_hash_table_insert(by_place, key, line);
        add_report(line, report);
        add_report(&evidence->all, report);
    }
}

/* ---- Weights ---- */

static double detail(const UserLine *line, Detail which)
{
    return (double)line->details.of[which];
}

static double stall_time(const UserLine *line, Counter stall)
{
    return (double)line->details.stall_time[stall - FIRST_STALL];
}

static double ratio(double part, double whole)
{
    return whole > 0 ? part / whole : 0;
}

static double share_of(const Evidence *evidence, const UserLine *line, Detail which)
{
    return ratio(detail(line, which), detail(&evidence->all, which));
}

static double use_pct(const Evidence *evidence, const char *unit)
{
    const UnitFigures *uses = &evidence->launch->profile->use_pct;
    for (unsigned i = 0; i < uses->count; i++)
        if (g_str_equal(uses->names[i], unit))
            return uses->values[i];
    return 0;
}

/* An access costs its own waits. By keeping a unit busy it also causes those of other lines. */
static double access_time(const Evidence *evidence, const UserLine *line)
{
    const UserLine *all = &evidence->all;
    double own = detail(line, DETAIL_TIME_AWAITED) + stall_time(line, COUNT_STALL_LSU) +
                 detail(line, DETAIL_TIME_DRAIN);
    double in_sm = stall_time(all, COUNT_STALL_LSU) + stall_time(all, COUNT_STALL_SHARED) +
                   stall_time(all, COUNT_STALL_DRAIN);
    double beyond = stall_time(all, COUNT_STALL_LSU) + stall_time(all, COUNT_STALL_MEMORY) +
                    detail(all, DETAIL_TIME_DRAIN);
    return MAX(own, MAX(in_sm * share_of(evidence, line, DETAIL_LSU_CYCLES),
                        beyond * share_of(evidence, line, DETAIL_L2_CYCLES)));
}

static double wasted_time(const Evidence *evidence, const UserLine *line, uint64_t needed,
                          uint64_t used)
{
    double waste = ratio((double)used - (double)needed, (double)used);
    return waste < LEAST_WASTE ? 0 : waste * access_time(evidence, line);
}

/* A slow pipeline costs time by being full, or by its latency. */
static double pipeline_time(const Evidence *evidence, const UserLine *line)
{
    static const struct {
        const char *name;
        Detail cycles;
    } pipelines[] = {{"alu", DETAIL_ALU_CYCLES},      {"fp32", DETAIL_FP32_CYCLES},
                     {"imad", DETAIL_IMAD_CYCLES},    {"fp16", DETAIL_FP16_CYCLES},
                     {"fp64", DETAIL_FP64_CYCLES},    {"sfu", DETAIL_SFU_CYCLES},
                     {"tensor", DETAIL_TENSOR_CYCLES}};
    bool is_slow = detail(line, DETAIL_SFU_CYCLES) + detail(line, DETAIL_FP64_CYCLES) > 0;
    double most = is_slow ? stall_time(line, COUNT_STALL_DEPENDENCY) : 0;
    for (size_t i = 0; i < G_N_ELEMENTS(pipelines); i++) {
        double pct = use_pct(evidence, pipelines[i].name);
        double busy = ratio(pct, use_pct(evidence, "sms"));
        if (100 * busy >= BUSY_PCT && pct > use_pct(evidence, "issue"))
            most = MAX(most, busy * detail(&evidence->all, DETAIL_TIME) *
                                 share_of(evidence, line, pipelines[i].cycles));
    }
    return most;
}

static double line_weight(const Evidence *evidence, const UserLine *line, IdealKind kind)
{
    const uint64_t *of = line->counts.of;
    bool is_atomic = detail(line, DETAIL_ATOMIC_CYCLES) > 0;
    switch (kind) {
    case IDEAL_UNCOALESCED:
        return wasted_time(evidence, line,
                           of[COUNT_L1_LOAD_IDEAL_SECTORS] + of[COUNT_L1_STORE_IDEAL_SECTORS],
                           of[COUNT_L1_LOAD_SECTORS] + of[COUNT_L1_STORE_SECTORS]);
    case IDEAL_BANK_CONFLICTS:
        return is_atomic && !of[COUNT_SHARED_LOAD_REQUESTS]
                   ? 0
                   : wasted_time(evidence, line,
                                 of[COUNT_SHARED_WAVEFRONTS] - of[COUNT_SHARED_BANK_CONFLICTS],
                                 of[COUNT_SHARED_WAVEFRONTS]);
    case IDEAL_ATOMICS:
        return is_atomic ? access_time(evidence, line) : 0;
    case IDEAL_LOCAL_MEMORY:
        return of[COUNT_LOCAL_LOAD_REQUESTS] + of[COUNT_LOCAL_STORE_REQUESTS]
                   ? access_time(evidence, line)
                   : 0;
    case IDEAL_LATENCY:
        return of[COUNT_L1_LOAD_REQUESTS] + of[COUNT_TEXTURE_HITS] + of[COUNT_TEXTURE_MISSES]
                   ? MAX(detail(line, DETAIL_TIME_AWAITED),
                         stall_time(&evidence->all, COUNT_STALL_MEMORY) *
                             share_of(evidence, line, DETAIL_LOAD_CYCLES))
                   : 0;
    case IDEAL_PIPELINE:
        return pipeline_time(evidence, line);
    default:
        return 0;
    }
}

static double bandwidth_time(const Evidence *evidence)
{
    static const char *const units[] = {"dram", "l2", "host", "crossbar_send", "crossbar_receive"};
    double busiest = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
        busiest = MAX(busiest, use_pct(evidence, units[i]));
    const TimeParts *time = &evidence->launch->profile->time;
    return busiest < BUSY_PCT ? 0 : busiest / 100 * (double)(time->lines + time->drain);
}

/* More resident warps can help only if blocks had to wait for room. */
static double occupancy_time(const Evidence *evidence)
{
    const LaunchReport *launch = evidence->launch;
    const Config *config = evidence->config;
    uint32_t threads = launch->block[0] * launch->block[1] * launch->block[2];
    uint32_t could_fit = config->sm_warps / ((threads + WARP_SIZE - 1) / WARP_SIZE);
    if (launch->profile->blocks.count <= (uint64_t)launch->blocks_per_sm * config->sm_count)
        return 0;
    return (1 - ratio(launch->blocks_per_sm, could_fit)) * (double)launch->profile->time.lines;
}

static double launch_weight(const Evidence *evidence, IdealKind kind)
{
    switch (kind) {
    case IDEAL_BANDWIDTH:
        return bandwidth_time(evidence);
    case IDEAL_OCCUPANCY:
        return occupancy_time(evidence);
    case IDEAL_LAUNCH_OVERHEAD:
        return (double)evidence->launch->profile->time.launch_overhead;
    default:
        return 0;
    }
}

/* ---- Experiments ---- */

static int heavier_line(const void *left, const void *right)
{
    double a = ((const SuspectLine *)left)->weight, b = ((const SuspectLine *)right)->weight;
    return (a < b) - (a > b);
}

static int heavier_experiment(const void *left, const void *right)
{
    double a = ((const Experiment *)left)->weight, b = ((const Experiment *)right)->weight;
    return (a < b) - (a > b);
}

static void clear_experiment(void *experiment)
{
    g_array_unref(((Experiment *)experiment)->lines);
}

static Experiment experiment_of(IdealKind kind, double weight)
{
    return (Experiment){kind, g_array_new(false, false, sizeof(SuspectLine)), weight, 0};
}

/* If a suspect has no known place, the kind is tried on the whole kernel. */
static Experiment all_of_kind(const Evidence *evidence, IdealKind kind)
{
    Experiment experiment = experiment_of(kind, launch_weight(evidence, kind));
    GArray *lines = experiment.lines;
    for (unsigned i = 0; i < evidence->lines->len; i++) {
        const UserLine *line = evidence->lines->pdata[i];
        SuspectLine suspect = {line->file, line->line, line_weight(evidence, line, kind)};
        if (suspect.weight > 0)
            g_array_append_val(lines, suspect);
    }
    g_array_sort(lines, heavier_line);
    const SuspectLine *sorted = (const void *)lines->data;
    unsigned count = 0;
    bool has_places = true;
    for (; count < lines->len && sorted[count].weight >= LEAST_OF_KIND * sorted->weight; count++) {
        experiment.weight += sorted[count].weight;
        has_places &= sorted[count].file && sorted[count].line;
    }
    g_array_set_size(lines, has_places ? count : 0);
    return experiment;
}

/* Sorts by weight, and drops those that are too light or too many. */
static void keep_heaviest(GArray *experiments, double least, unsigned most)
{
    g_array_sort(experiments, heavier_experiment);
    unsigned count = 0;
    while (count < MIN(most, experiments->len) &&
           g_array_index(experiments, Experiment, count).weight >= least)
        count++;
    g_array_set_size(experiments, count);
}

static GArray *experiments_new(void)
{
    GArray *experiments = g_array_new(false, false, sizeof(Experiment));
    g_array_set_clear_func(experiments, clear_experiment);
    return experiments;
}

static void add_single_lines(GArray *experiments, double least)
{
    g_autoptr(GArray) singles = experiments_new();
    for (unsigned i = 0; i < experiments->len; i++) {
        const Experiment *group = &g_array_index(experiments, Experiment, i);
        for (unsigned at = 0; group->lines->len > 1 && at < group->lines->len; at++) {
            const SuspectLine *line = &g_array_index(group->lines, SuspectLine, at);
            Experiment single = experiment_of(group->kind, line->weight);
            g_array_append_vals(single.lines, line, 1);
            g_array_append_val(singles, single);
        }
    }
    keep_heaviest(singles, least, MAX_EXPERIMENTS - experiments->len);
    g_array_append_vals(experiments, singles->data, singles->len);
    g_array_set_clear_func(singles, NULL);
}

static_assert((int)IDEAL_COUNT <= (int)MAX_EXPERIMENTS, "every kind can have an experiment");

GArray *suspects_choose(const LaunchReport *launch, const Config *config)
{
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    Evidence evidence = {.launch = launch, .config = config, .lines = lines};
    gather_lines(&evidence);

    GArray *experiments = experiments_new();
    for (IdealKind kind = 0; kind < IDEAL_COUNT; kind++) {
        Experiment experiment = all_of_kind(&evidence, kind);
        g_array_append_val(experiments, experiment);
    }
    double least = LEAST_WEIGHT * (double)launch->cycles;
    keep_heaviest(experiments, least, MAX_EXPERIMENTS);
    add_single_lines(experiments, least);
    return experiments;
}
