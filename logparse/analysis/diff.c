/* diff.c: pair the kernels of two runs, rank what changed in each, and put it in words. */
#include "logparse/analysis/diff.h"

#include <math.h>

#include "logparse/base/names.h"
#include "logparse/base/quantity.h"
#include "logparse/model/launch_match.h"

/* A change's weight is its relative size, from 0 to 1 (see change_weight()). Below this, it is
 * noise. */
#define NOTABLE_WEIGHT 0.01
/* Changes with at least this share of the largest weight are taken to have one cause, seen at
 * several levels of the GPU. */
#define SAME_CAUSE_SHARE 0.75

/* A counter can explain a change in cycles only if its weight is at least this share of that
 * change's. */
#define MIN_SHARE_OF_CYCLES 0.4

enum { SECTOR_BYTES = 32 };

static const CounterInfo CYCLES = {"cycles", "cycles", "GPU", "Core cycles from launch to end"};

/* What each launch has besides the run's counters. */
static const CounterInfo LAUNCH_FACTS[] = {
    {"occupancy_pct", "%", "SM", "Resident warps, as a share of the most that an SM holds"},
    {"blocks_per_sm", "blocks", "SM", "The most blocks that fit on an SM"},
    {"registers", "registers", "SM", "Registers for each thread"},
    {"sm_active_cycles", "cycles", "SM", "Cycles in which the busiest SM had a warp"},
};

static Change change_of(const CounterInfo *info, const Kernel *before, const Kernel *after)
{
    Change change = {info->name, info->unit, info->meaning, NAN, NAN, 0};
    if (before)
        change.before = counters_get(before->counters, info->name);
    if (after)
        change.after = counters_get(after->counters, info->name);
    if (change.before != change.after)
        change.percent = 100 * (change.after - change.before) / fabs(change.before);
    return change;
}

/* The amounts below which a counter is too small for a change in it to matter. They scale with
 * the kernel: `events` with its cycles, `sectors` with its largest traffic, and `stalls` with
 * all its stall cycles. */
typedef struct noise_floors {
    double events, sectors, stalls;
} NoiseFloors;

static NoiseFloors noise_floors(const KernelDiff *kernel)
{
    NoiseFloors floors = {fmax(fmax(kernel->cycles.before, kernel->cycles.after) / 20, 1), 0, 1};
    floors.sectors = floors.events;
    for (unsigned i = 0; i < kernel->changes->len; i++) {
        const Change *change = &g_array_index(kernel->changes, Change, i);
        if (g_str_equal(change->unit, "warp cycles"))
            floors.stalls += fmax(change->before, change->after) / 4;
        else if (g_str_equal(change->unit, "sectors"))
            floors.sectors = fmax(floors.sectors, fmax(change->before, change->after) / 10);
    }
    return floors;
}

/* A counter's relative change, from 0 to 1. The noise floor is added to the divisor, so that a
 * large change in a small count weighs little. */
static double change_weight(const Change *change, const NoiseFloors *floors)
{
    double least = floors->events;
    if (g_str_equal(change->unit, "%") || g_str_equal(change->unit, "registers"))
        least = 10;
    else if (g_str_equal(change->unit, "bytes"))
        least = SECTOR_BYTES * floors->sectors;
    else if (g_str_equal(change->unit, "sectors") || g_str_equal(change->unit, "requests"))
        least = floors->sectors;
    else if (g_str_equal(change->unit, "blocks"))
        least = 1;
    else if (g_str_equal(change->unit, "warp cycles"))
        least = floors->stalls;
    return fabs(change->after - change->before) /
           (fabs(change->after) + fabs(change->before) + least);
}

static int compare_changes(const void *a, const void *b, void *floors)
{
    double first = change_weight(a, floors), second = change_weight(b, floors);
    return (first < second) - (first > second);
}

/* Whether a counter is an effect rather than a possible cause. Stalls, active cycles and
 * occupancy only restate the time, and passes through shared memory follow from its requests and
 * conflicts. */
static bool is_symptom(const Change *change)
{
    return g_str_has_suffix(change->unit, "cycles") || g_str_has_prefix(change->name, "lanes_") ||
           g_str_equal(change->name, "occupancy_pct") ||
           g_str_equal(change->name, "shared_wavefronts");
}

/* More L2 misses bring more DRAM traffic and more stalls, all changing about as much. Counters are
 * listed from the SM outwards, so the first of those that moved with the cycles is the cause. */
static const Change *find_cause(const KernelDiff *kernel, const NoiseFloors *floors)
{
    const Change *changes = (Change *)kernel->changes->data, *cause = NULL;
    double heaviest = 0;
    for (unsigned i = 0; i < kernel->changes->len; i++)
        if (!is_symptom(&changes[i]))
            heaviest = fmax(heaviest, change_weight(&changes[i], floors));
    double least =
        fmax(NOTABLE_WEIGHT, MIN_SHARE_OF_CYCLES * change_weight(&kernel->cycles, floors));
    for (unsigned i = 0; i < kernel->changes->len && heaviest >= least; i++) {
        const Change *change = &changes[i];
        if (is_symptom(change) || change_weight(change, floors) < SAME_CAUSE_SHARE * heaviest)
            continue;
        if ((change->percent > 0) == (kernel->cycles.percent > 0))
            return change;
        cause = cause ? cause : change;
    }
    return cause;
}

/* For when no counter explains the change in cycles: the stall reason that changed most in the
 * same direction. */
static const Change *find_main_stall(const KernelDiff *kernel, const NoiseFloors *floors)
{
    const Change *stall = NULL;
    for (unsigned i = 0; i < kernel->changes->len; i++) {
        const Change *change = &g_array_index(kernel->changes, Change, i);
        if (g_str_equal(change->unit, "warp cycles") &&
            change->percent * kernel->cycles.percent > 0 &&
            change_weight(change, floors) >= NOTABLE_WEIGHT &&
            (!stall || fabs(change->after - change->before) > fabs(stall->after - stall->before)))
            stall = change;
    }
    return stall;
}

static void append_change(GString *text, const Change *change)
{
    g_autofree char *title = counter_title(change->name);
    g_string_append_printf(text, "%s, from %s to %s (%s)", title,
                           quantity_plain(change->before).text, quantity_plain(change->after).text,
                           quantity_change(change->percent).text);
}

static char *explain(const KernelDiff *kernel, const Change *lead)
{
    GString *text = g_string_new("");
    double percent = kernel->cycles.percent;
    if (percent > 0 || percent < 0)
        g_string_printf(text, "Cycles %s by %s%%.", percent > 0 ? "grew" : "fell",
                        quantity_plain(fabs(percent)).text);
    if (lead) {
        g_string_append(text, text->len ? " " : "");
        g_string_append(text, is_symptom(lead) ? "The work is much the same, but not the waiting: "
                                               : "The main difference is ");
        append_change(text, lead);
        g_string_append_c(text, '.');
    }
    return g_string_free(text, text->len == 0);
}

static void rank_changes(KernelDiff *kernel)
{
    NoiseFloors floors = noise_floors(kernel);
    const Change *cause = find_cause(kernel, &floors);
    cause = cause ? cause : find_main_stall(kernel, &floors);
    Change lead = cause ? *cause : (Change){0};
    if (cause)
        g_array_remove_index(kernel->changes, cause - (Change *)kernel->changes->data);
    g_array_sort_with_data(kernel->changes, compare_changes, &floors);
    if (lead.name)
        g_array_prepend_val(kernel->changes, lead);
    kernel->explanation = explain(kernel, lead.name ? &lead : NULL);
}

static void add_change(KernelDiff *kernel, const CounterInfo *info)
{
    Change change = change_of(info, kernel->before, kernel->after);
    if (!isnan(change.before) && !isnan(change.after))
        g_array_append_val(kernel->changes, change);
}

static KernelDiff compare_kernels(const Run *run, const Kernel *before, const Kernel *after)
{
    KernelDiff kernel = {
        .name = (before ? before : after)->name,
        .before = before,
        .after = after,
        .cycles = change_of(&CYCLES, before, after),
        .changes = g_array_new(FALSE, FALSE, sizeof(Change)),
    };
    for (unsigned i = 0; i < run->counters->len; i++)
        add_change(&kernel, run->counters->pdata[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(LAUNCH_FACTS); i++)
        add_change(&kernel, &LAUNCH_FACTS[i]);
    rank_changes(&kernel);
    return kernel;
}

static void clear_kernel_diff(void *data)
{
    KernelDiff *kernel = data;
    g_array_unref(kernel->changes);
    g_free(kernel->explanation);
}

/* Kernels sort by their change in cycles. Untimed ones follow (fmax() turns NAN into -1), and
 * unmatched ones come last. */
static double sort_key(const KernelDiff *kernel)
{
    if (!kernel->before || !kernel->after)
        return -2;
    return fmax(fabs(kernel->cycles.after - kernel->cycles.before), -1);
}

static int compare_kernel_diffs(const void *a, const void *b)
{
    return (sort_key(a) < sort_key(b)) - (sort_key(a) > sort_key(b));
}

/* ---- Pairing -------------------------------------------------------------------------------- */

/* The launches of both runs that go by one name. */
typedef struct kernel_pair {
    const char *name;
    GPtrArray *launches[2];
} KernelPair;

/* `side` is 0 for the run before and 1 for the run after. Names are matched by kernel_key(),
 * which is slow, so each exact name is entered in `by_name` too. */
static void add_to_pair(GHashTable *by_name, GPtrArray *pairs, const char *name, int side,
                        Launch *launch)
{
    KernelPair *pair = g_hash_table_lookup(by_name, name);
    g_autofree char *key = pair ? NULL : kernel_key(name);
    if (!pair)
        pair = g_hash_table_lookup(by_name, key);
    if (!pair) {
        pair = g_new0(KernelPair, 1);
        pair->name = name;
        g_hash_table_insert(by_name, g_strdup(key), pair);
        g_ptr_array_add(pairs, pair);
    }
    if (key)
        g_hash_table_insert(by_name, g_strdup(name), pair);
    if (!pair->launches[side])
        pair->launches[side] = g_ptr_array_new();
    g_ptr_array_add(pair->launches[side], launch);
}

static GPtrArray *pair_launches(const Run *before, const Run *after)
{
    GPtrArray *pairs = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree int *partners = match_launches(before, after);
    g_autofree const char **partner_names = g_new0(const char *, after->launches->len);
    for (unsigned i = 0; i < before->launches->len; i++) {
        Launch *launch = before->launches->pdata[i];
        const Launch *partner =
            partners[i] == NO_PARTNER ? NULL : after->launches->pdata[partners[i]];
        const char *name =
            !launch->named && partner && partner->named ? partner->kernel : launch->kernel;
        if (partner)
            partner_names[partners[i]] = name;
        add_to_pair(by_name, pairs, name, 0, launch);
    }
    for (unsigned i = 0; i < after->launches->len; i++) {
        Launch *launch = after->launches->pdata[i];
        add_to_pair(by_name, pairs, partner_names[i] ? partner_names[i] : launch->kernel, 1,
                    launch);
    }
    return pairs;
}

/* Takes the launches, which may be NULL. */
static const Kernel *add_owned_kernel(RunDiff *diff, const char *name, GPtrArray *launches)
{
    if (!launches)
        return NULL;
    Kernel *kernel = kernel_new(name, launches);
    g_ptr_array_add(diff->owned, kernel);
    return kernel;
}

static void compare_all_kernels(RunDiff *diff)
{
    g_autoptr(GPtrArray) pairs = pair_launches(diff->before, diff->after);
    GPtrArray *shared[2] = {g_ptr_array_new(), g_ptr_array_new()};
    for (unsigned i = 0; i < pairs->len; i++) {
        const KernelPair *pair = pairs->pdata[i];
        bool alike = pair->launches[0] && pair->launches[1] &&
                     !launches_timed(pair->launches[0]) == !launches_timed(pair->launches[1]);
        for (int side = 0; side < 2 && alike; side++)
            g_ptr_array_extend(shared[side], pair->launches[side], NULL, NULL);
        KernelDiff kernel =
            compare_kernels(diff->before, add_owned_kernel(diff, pair->name, pair->launches[0]),
                            add_owned_kernel(diff, pair->name, pair->launches[1]));
        g_array_append_val(diff->kernels, kernel);
    }
    g_array_sort(diff->kernels, compare_kernel_diffs);
    diff->total = compare_kernels(diff->before, add_owned_kernel(diff, "total", shared[0]),
                                  add_owned_kernel(diff, "total", shared[1]));
    diff->total.before = diff->total.after = NULL;
    diff->explanation = diff->total.explanation;
}

/* ---- Options and notes ---------------------------------------------------------------------- */

static int compare_options(const void *a, const void *b)
{
    return strcmp(((const OptionDiff *)a)->name, ((const OptionDiff *)b)->name);
}

static void compare_configs(RunDiff *diff)
{
    GHashTable *configs[] = {diff->before->config, diff->after->config};
    if (diff->before->kind != diff->after->kind || !g_hash_table_size(configs[0]) ||
        !g_hash_table_size(configs[1]))
        return;
    for (int side = 0; side < 2; side++) {
        GHashTableIter each;
        g_hash_table_iter_init(&each, configs[side]);
        for (void *name = NULL; g_hash_table_iter_next(&each, &name, NULL);) {
            OptionDiff option = {name, g_hash_table_lookup(configs[0], name),
                                 g_hash_table_lookup(configs[1], name)};
            if (side == 0 ? g_strcmp0(option.before, option.after) != 0 : !option.before)
                g_array_append_val(diff->options, option);
        }
    }
    g_array_sort(diff->options, compare_options);
}

#define add_note(diff, ...) g_ptr_array_add((diff)->notes, g_strdup_printf(__VA_ARGS__))

static void note_on_run(RunDiff *diff, const Run *run)
{
    Quantity interval = quantity_plain(run->interval);
    if (run->status != RUN_COMPLETE)
        add_note(diff, "%s is incomplete: only its finished launches are compared.", run->name);
    if (run->approximate_cycles)
        add_note(diff,
                 "%s: cycles are only known to the sample interval: a launch may be up to %s "
                 "cycles longer, and a shorter one is not seen. Keep GPGPU-Sim's output in its "
                 "folder for the true figures.",
                 run->name, interval.text);
}

static void add_notes(RunDiff *diff)
{
    note_on_run(diff, diff->before);
    note_on_run(diff, diff->after);
    if (diff->before->kind == RUN_GPGPUSIM || diff->after->kind == RUN_GPGPUSIM)
        add_note(diff, "GPGPU-Sim's counters are summed from its samples, so what a launch did "
                       "after its last sample counts for the next.");
    for (unsigned i = 0; i < diff->kernels->len; i++) {
        const KernelDiff *kernel = &g_array_index(diff->kernels, KernelDiff, i);
        if (!kernel->before || !kernel->after)
            continue;
        if (kernel->before->launches->len != kernel->after->launches->len)
            add_note(diff, "%s has %u launches in %s and %u in %s.", kernel->name,
                     kernel->before->launches->len, diff->before->name,
                     kernel->after->launches->len, diff->after->name);
        else if (kernel->before->timed != kernel->after->timed)
            add_note(diff, "%s has %u timed launches in %s and %u in %s.", kernel->name,
                     kernel->before->timed, diff->before->name, kernel->after->timed,
                     diff->after->name);
    }
}

bool runs_against_hardware(const Run *first, const Run *second)
{
    return (first->kind == RUN_NSIGHT) != (second->kind == RUN_NSIGHT);
}

RunDiff *diff_from_reference(const Run *first, const Run *second)
{
    if (runs_against_hardware(first, second) && second->kind == RUN_NSIGHT)
        return diff_runs(second, first);
    return diff_runs(first, second);
}

char *diff_verdict(const RunDiff *diff)
{
    double errors = 0;
    unsigned shared = 0, timed = 0;
    for (unsigned i = 0; i < diff->kernels->len; i++) {
        const KernelDiff *kernel = &g_array_index(diff->kernels, KernelDiff, i);
        shared += kernel->before && kernel->after;
        timed += isfinite(kernel->cycles.percent) != 0;
        errors += isfinite(kernel->cycles.percent) ? fabs(kernel->cycles.percent) : 0;
    }
    Quantity mean = quantity_plain(errors / timed);
    if (shared == 0)
        return g_strdup("The runs have no kernel in common.");
    if (runs_against_hardware(diff->before, diff->after) && timed)
        return g_strdup_printf("The mean error in a kernel's cycles is %s%%.", mean.text);
    if (diff->explanation)
        return g_strdup(diff->explanation);
    return g_strdup(timed ? "Over the whole run, nothing of note changed."
                          : "No kernel is timed in both runs.");
}

RunDiff *diff_runs(const Run *before, const Run *after)
{
    RunDiff *diff = g_new(RunDiff, 1);
    *diff = (RunDiff){
        .before = before,
        .after = after,
        .kernels = g_array_new(FALSE, FALSE, sizeof(KernelDiff)),
        .options = g_array_new(FALSE, FALSE, sizeof(OptionDiff)),
        .notes = g_ptr_array_new_with_free_func(g_free),
        .owned = g_ptr_array_new_with_free_func((GDestroyNotify)kernel_free),
    };
    g_array_set_clear_func(diff->kernels, clear_kernel_diff);
    compare_all_kernels(diff);
    compare_configs(diff);
    add_notes(diff);
    return diff;
}

void diff_free(RunDiff *diff)
{
    clear_kernel_diff(&diff->total);
    g_array_unref(diff->kernels);
    g_array_unref(diff->options);
    g_ptr_array_unref(diff->notes);
    g_ptr_array_unref(diff->owned);
    g_free(diff);
}
