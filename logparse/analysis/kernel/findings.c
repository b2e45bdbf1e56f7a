/* findings.c: says what limits a kernel, then ranks its lines by their cost and their faults. */
#include "logparse/analysis/kernel/findings.h"

#include <math.h>

#include "logparse/analysis/kernel/rules.h"
#include "logparse/analysis/kernel/utilization.h"
#include "logparse/base/quantity.h"

enum {
    SATURATED_PCT = 60,   /* a unit used to this share of its peak is the kernel's limit */
    COSTLY_LINE_PCT = 10, /* a line with this share of the cost is listed even without a fault */
    LOW_OCCUPANCY_PCT = 30,
    OVERHEAD_PCT = 50, /* with no SM active for this share of the cycles, launching is the limit */
    PARTIAL_WARPS_PCT = 80, /* blocks that fill no more of their warps' lanes are reported */
    MAX_LINES = 5,
    MAX_FAULTS_IN_A_LINE = 3,
};

/* With at most the first number of blocks for each SM, that is the kernel's limit. With at most
 * the second, it is still reported. */
#define LIMITING_BLOCKS_PER_SM 0.5
#define FEW_BLOCKS_PER_SM 0.8

/* A fault of at least this weight is taken to cause the kernel's limit, so its advice replaces
 * the limit's. */
#define MAIN_FAULT_WEIGHT 0.4

static void finding_free(void *finding)
{
    g_free(((Finding *)finding)->text);
    g_free(finding);
}

static Finding *G_GNUC_PRINTF(3, 4)
    add_finding(GPtrArray *findings, const char *advice, const char *format, ...)
{
    Finding *finding = g_new0(Finding, 1);
    va_list arguments;
    va_start(arguments, format);
    finding->text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    finding->advice = advice;
    for (unsigned i = 0; i < findings->len; i++)
        if (g_strcmp0(((const Finding *)findings->pdata[i])->advice, advice) == 0)
            finding->advice = NULL;
    g_ptr_array_add(findings, finding);
    return finding;
}

/* ---- The kernel's limit --------------------------------------------------------------------- */

static const char *limit_advice(const KernelStats *stats, const char *advice)
{
    g_autoptr(GArray) faults = rules_apply((RuleScope){stats, NULL});
    bool caused = faults->len > 0 && g_array_index(faults, Fault, 0).weight >= MAIN_FAULT_WEIGHT;
    return caused ? NULL : advice;
}

static bool add_saturated_unit(GPtrArray *findings, const KernelStats *stats)
{
    Utilization unit = utilization_highest(stats);
    if (!(unit.peak_pct >= SATURATED_PCT))
        return false;
    add_finding(findings, limit_advice(stats, unit.advice), "Limited by %s: %s of its peak",
                unit.name, quantity_percent(unit.peak_pct).text);
    return true;
}

static bool add_overhead(GPtrArray *findings, const KernelStats *stats)
{
    double idle_pct = 100 * (1 - kernel_stats_get(stats, "sm_active_cycles") / stats->cycles);
    if (!(idle_pct >= OVERHEAD_PCT))
        return false;
    add_finding(findings, "Give each launch more work, or fuse kernels.",
                "Limited by launch overhead: no SM is active in %s of its cycles",
                quantity_percent(idle_pct).text);
    return true;
}

static bool add_few_blocks(GPtrArray *findings, const KernelStats *stats, double share)
{
    double sms = stats->run->gpu.sms;
    if (!(stats->blocks <= share * sms))
        return false;
    add_finding(findings, "Split the work into more blocks.", "%s: %s%s for %s SMs",
                findings->len ? "Too few blocks to fill the GPU" : "Limited by too few blocks",
                quantity_count(stats->blocks).text, stats->launches > 1 ? " a launch" : "",
                quantity_count(sms).text);
    return true;
}

static bool add_main_stall(GPtrArray *findings, const KernelStats *stats)
{
    Stall stall;
    if (!rules_main_stall((RuleScope){stats, NULL}, &stall))
        return false;
    Utilization unit = utilization_highest(stats);
    g_autofree char *busiest =
        isnan(unit.peak_pct) || findings->len
            ? g_strdup("")
            : g_strdup_printf("; the busiest resource is %s, at %s of its peak", unit.name,
                              quantity_percent(unit.peak_pct).text);
    add_finding(findings, limit_advice(stats, stall.advice),
                "%s by %s: %s of stall cycles are spent %s%s",
                findings->len ? "Its warps are held up" : "Limited", stall.limit,
                quantity_percent(stall.share_pct).text, stall.waiting, busiest);
    return true;
}

/* GPGPU-Sim counts no stalls by kernel, but it has the latency of each instruction. */
static bool add_main_latency(GPtrArray *findings, const KernelStats *stats)
{
    double all = kernel_stats_get(stats, "latency");
    double global = 100 * kernel_stats_get(stats, "global_latency") / all;
    double shared = 100 * kernel_stats_get(stats, "shared_latency") / all;
    if (isnan(global))
        return false;
    if (global + shared < 50)
        add_finding(findings, NULL,
                    "Limited by computation: memory accesses are only %s of its "
                    "instructions' latency",
                    quantity_percent(global + shared).text);
    else if (fmin(global, shared) >= 20)
        add_finding(findings, NULL,
                    "Limited by memory: global accesses are %s of its instructions' "
                    "latency, and shared ones %s",
                    quantity_percent(global).text, quantity_percent(shared).text);
    else
        add_finding(findings, NULL,
                    "Limited by %s memory: accesses to it are %s of its "
                    "instructions' latency",
                    global > shared ? "global" : "shared",
                    quantity_percent(fmax(global, shared)).text);
    return true;
}

/* For a kernel that is near no peak, and has no stall reasons. */
static void add_unclear_limit(GPtrArray *findings, const KernelStats *stats)
{
    Utilization unit = utilization_highest(stats);
    if (!isnan(unit.peak_pct) && !isnan(unit.peak))
        add_finding(findings, NULL,
                    "Limited by latency: the busiest resource is %s, at %s of its peak", unit.name,
                    quantity_percent(unit.peak_pct).text);
    else
        add_finding(findings, NULL,
                    "What limits it is not known: that needs its stall cycles, the "
                    "GPU's peak rates, or its own statistics by line with their PTX");
}

/* Adds the finding that says what limits the kernel. Returns whether that is too few blocks. */
static bool add_limit(GPtrArray *findings, const KernelStats *stats)
{
    if (kernel_stats_is_functional(stats) && stats->run->kind == RUN_WARPSIM) {
        add_finding(findings, NULL, "What limits it is not known: it ran without timing");
        return false;
    }
    if (add_saturated_unit(findings, stats))
        return false;
    bool starved =
        !add_overhead(findings, stats) && add_few_blocks(findings, stats, LIMITING_BLOCKS_PER_SM);
    if (!add_main_stall(findings, stats) && !add_main_latency(findings, stats) && !findings->len)
        add_unclear_limit(findings, stats);
    return starved;
}

static void add_partial_warps(GPtrArray *findings, const KernelStats *stats)
{
    double full_pct = 100 * kernel_stats_lanes(stats) / WARP_SIZE;
    if (full_pct <= PARTIAL_WARPS_PCT)
        add_finding(findings, "Make the size of a block a multiple of 32.",
                    "Blocks of %s thread%s fill only %s of their warps' lanes",
                    quantity_count(stats->block_threads).text, stats->block_threads == 1 ? "" : "s",
                    quantity_percent(full_pct).text);
}

static void add_low_occupancy(GPtrArray *findings, const KernelStats *stats)
{
    double sms = stats->run->gpu.sms, occupancy = kernel_stats_get(stats, "occupancy_pct");
    bool short_of_room = g_strcmp0(stats->occupancy_limit, "registers") == 0 ||
                         g_strcmp0(stats->occupancy_limit, "shared memory") == 0 ||
                         g_strcmp0(stats->occupancy_limit, "blocks") == 0;
    if (occupancy < LOW_OCCUPANCY_PCT && short_of_room &&
        stats->blocks >= sms * kernel_stats_get(stats, "blocks_per_sm"))
        add_finding(findings, "With few resident warps, there is little to hide latency behind.",
                    "Occupancy is %s, held down by the SM's limit on %s",
                    quantity_percent(occupancy).text, stats->occupancy_limit);
}

/* Adds the faults that no line's finding can report, because there are no statistics by line or
 * those lack the fault's counters. */
static void add_kernel_faults(GPtrArray *findings, const KernelStats *stats)
{
    g_autoptr(GArray) faults = rules_apply((RuleScope){stats, NULL});
    for (unsigned i = 0; i < faults->len; i++) {
        const Fault *fault = &g_array_index(faults, Fault, i);
        if (stats->lines && line_table_column(stats->lines, fault->column) >= 0)
            continue;
        char *text = add_finding(findings, fault->advice, "%s", fault->text)->text;
        text[0] = g_ascii_toupper(text[0]);
    }
}

/* ---- Its lines ------------------------------------------------------------------------------ */

typedef struct ranked_line {
    const LineRow *row;
    GArray *faults;
    double cost_pct;
    double score;
} RankedLine;

static void ranked_line_clear(void *ranked)
{
    g_array_unref(((RankedLine *)ranked)->faults);
}

static int compare_ranked_lines(const void *left, const void *right)
{
    double a = ((const RankedLine *)left)->score, b = ((const RankedLine *)right)->score;
    return (a < b) - (a > b);
}

/* A line's score is its share of the cost plus the weight of its worst fault. Cost alone would
 * miss a bad load, whose stalls are counted against the line that uses its value. */
static GArray *rank_lines(const KernelStats *stats)
{
    const LineTable *lines = stats->lines;
    GArray *ranking = g_array_new(false, false, sizeof(RankedLine));
    g_array_set_clear_func(ranking, ranked_line_clear);
    for (unsigned i = 0; i < lines->n_rows; i++) {
        RankedLine ranked = {.row = &lines->rows[i],
                             .faults = rules_apply((RuleScope){stats, &lines->rows[i]}),
                             .cost_pct = line_table_share_pct(lines, &lines->rows[i], lines->cost)};
        ranked.score = ranked.cost_pct / 100;
        if (ranked.faults->len > 0)
            ranked.score += g_array_index(ranked.faults, Fault, 0).weight;
        if (ranked.faults->len > 0 || ranked.cost_pct >= COSTLY_LINE_PCT)
            g_array_append_val(ranking, ranked);
        else
            ranked_line_clear(&ranked);
    }
    g_array_sort(ranking, compare_ranked_lines);
    return ranking;
}

/* Appends the line's main stall reason, unless its worst fault, `lead`, already explains that. */
static void append_main_stall(GString *text, RuleScope line, Fault *lead)
{
    Stall stall;
    if (!rules_main_stall(line, &stall))
        return;
    bool for_memory = g_str_equal(stall.counter, "stall_memory");
    if (lead->text && !(lead->within_sm && for_memory))
        return;
    if (stall.share_pct >= 50)
        g_string_append_printf(text, ", mostly %s", stall.waiting);
    else
        g_string_append_printf(text, ", %s of them %s", quantity_percent(stall.share_pct).text,
                               stall.waiting);
    if (!lead->text && for_memory && rule_scope_get(line, "l1_load_requests") == 0)
        lead->advice = "A warp waits where it first uses a value, which an earlier line loaded.";
}

static void add_line(GPtrArray *findings, const KernelStats *stats, const RankedLine *ranked)
{
    const LineColumn *cost = &stats->lines->columns[stats->lines->cost];
    g_autofree char *label = place_label(ranked->row->place);
    g_autofree char *cost_name = g_ascii_strdown(cost->title, -1);
    g_autoptr(GString) text = g_string_new(NULL);
    for (unsigned i = 0; i < MIN(ranked->faults->len, MAX_FAULTS_IN_A_LINE); i++)
        g_string_append_printf(text, "%s; ", g_array_index(ranked->faults, Fault, i).text);
    g_string_append_printf(text, "%s of %s", quantity_percent(ranked->cost_pct).text, cost_name);

    Fault lead = {.column = cost->name};
    if (ranked->faults->len > 0)
        lead = g_array_index(ranked->faults, Fault, 0);
    append_main_stall(text, (RuleScope){stats, ranked->row}, &lead);
    Finding *finding = add_finding(findings, lead.advice, "%s: %s", label, text->str);
    finding->place = ranked->row->place;
    finding->column = lead.column;
}

GPtrArray *findings_new(const KernelStats *stats)
{
    GPtrArray *findings = g_ptr_array_new_with_free_func(finding_free);
    bool few_blocks_reported = add_limit(findings, stats);
    if (stats->lines && stats->lines->cost >= 0) {
        g_autoptr(GArray) ranking = rank_lines(stats);
        for (unsigned i = 0; i < MIN(ranking->len, MAX_LINES); i++)
            add_line(findings, stats, &g_array_index(ranking, RankedLine, i));
    }
    add_kernel_faults(findings, stats);
    if (!few_blocks_reported)
        add_few_blocks(findings, stats, FEW_BLOCKS_PER_SM);
    add_partial_warps(findings, stats);
    add_low_occupancy(findings, stats);
    if (stats->timed > 0 && stats->timed < stats->launches)
        add_finding(findings, NULL, "These figures are of the timed launches alone: %s of %s",
                    quantity_count(stats->timed).text, quantity_count(stats->launches).text);
    return findings;
}
