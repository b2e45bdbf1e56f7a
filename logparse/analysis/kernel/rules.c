/* rules.c: one function for each fault.
 *
 * A counter that the run lacks is NAN, and every comparison with NAN is false. So each rule states
 * when it does apply, and is silent without its counters.
 */
#include "logparse/analysis/kernel/rules.h"

#include <math.h>

#include "logparse/base/quantity.h"

/* An access is wasteful if it takes this many times the least possible sectors or passes. */
#define WASTEFUL_RATIO 1.5
/* A fault of less weight is not reported. */
#define MIN_WEIGHT 0.05

/* A coalesced access of 16 bytes a thread, the widest there is, takes 16 sectors. So more than
 * that is uncoalesced even if the width is not known. */
enum { WIDEST_ACCESS_SECTORS = 16, FLOAT_ACCESS_SECTORS = 4, TLB_LEVELS = 3 };

double rule_scope_get(RuleScope scope, const char *counter)
{
    return scope.row ? line_table_value(scope.stats->lines, scope.row, counter)
                     : kernel_stats_get(scope.stats, counter);
}

/* The scope's share of the kernel's count, from 0 to 1. */
static double share_of(RuleScope scope, const char *counter)
{
    double all = scope.row ? line_table_value(scope.stats->lines, NULL, counter)
                           : rule_scope_get(scope, counter);
    return rule_scope_get(scope, counter) / all;
}

static void G_GNUC_PRINTF(3, 4) report(GArray *faults, Fault fault, const char *format, ...)
{
    if (!(fault.weight >= MIN_WEIGHT))
        return;
    va_list arguments;
    va_start(arguments, format);
    fault.text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_array_append_val(faults, fault);
}

/* ---- Global memory -------------------------------------------------------------------------- */

/* The counters for one kind of access: its requests, the sectors or transactions that they used,
 * and the least that would do. `all` is the sum that the waste is weighed against. */
typedef struct coalescing {
    const char *access, *unit, *requests, *used, *ideal, *column, *all;
} Coalescing;

#define ALL_SECTORS "l1_load_sectors l1_store_sectors"
#define ALL_TRANSACTIONS "load_transactions store_transactions"

static const Coalescing coalescings[] = {
    {"load", "sectors", "l1_load_requests", "l1_load_sectors", "l1_load_ideal_sectors",
     "sectors_per_load", ALL_SECTORS},
    {"store", "sectors", "l1_store_requests", "l1_store_sectors", "l1_store_ideal_sectors",
     "sectors_per_store", ALL_SECTORS},
    {"load", "transactions", "l1_load_requests", "load_transactions", "load_ideal_transactions",
     "transactions_per_load", ALL_TRANSACTIONS},
    {"store", "transactions", "l1_store_requests", "store_transactions", "store_ideal_transactions",
     "transactions_per_store", ALL_TRANSACTIONS},
};

static void check_coalescing(RuleScope scope, const Coalescing *kind, GArray *faults)
{
    double requests = rule_scope_get(scope, kind->requests);
    double used = rule_scope_get(scope, kind->used), ideal = rule_scope_get(scope, kind->ideal);
    bool width_unknown = isnan(ideal) && used > WIDEST_ACCESS_SECTORS * requests;
    if (width_unknown)
        ideal = FLOAT_ACCESS_SECTORS * requests;
    if (requests > 0 && used >= WASTEFUL_RATIO * ideal)
        report(faults,
               (Fault){.weight = (used - ideal) / kernel_stats_sum(scope.stats, kind->all),
                       .advice = "Uncoalesced: have neighbouring threads touch neighbouring "
                                 "addresses: transpose through shared memory, or sort the indices.",
                       .column = kind->column},
               "%s %s per %s where %s would do%s", quantity_count(used / requests).text, kind->unit,
               kind->access, quantity_count(ideal / requests).text,
               width_unknown ? " for floats" : "");
}

static void uncoalesced(RuleScope scope, GArray *faults)
{
    for (size_t i = 0; i < G_N_ELEMENTS(coalescings); i++)
        check_coalescing(scope, &coalescings[i], faults);
}

static void l2_misses(RuleScope scope, GArray *faults)
{
    double misses = rule_scope_get(scope, "l2_read_misses");
    /* A miss that hit in the far partition of L2 did not go to DRAM. */
    double rate = (misses - fmax(rule_scope_get(scope, "l2_far_hits"), 0)) /
                  (misses + rule_scope_get(scope, "l2_read_hits"));
    /* Compulsory misses cannot be told from the rest, so misses weigh less than plain waste
     * does. */
    if (rate >= 0.5 && share_of(scope, "l2_read_misses") >= 0.25)
        report(faults,
               (Fault){.weight = 0.2 * share_of(scope, "l2_read_misses"),
                       .advice = "Misses on first use cannot be helped; for data that is read "
                                 "again, work in tiles that fit L2.",
                       .column = "l2_read_misses"},
               "%s of its L2 reads miss", quantity_percent(100 * rate).text);
}

static double tlb_cycles(RuleScope scope)
{
    double cycles = 0;
    for (int level = 1; level <= TLB_LEVELS; level++) {
        g_autofree char *counter = g_strdup_printf("l%d_tlb_misses", level);
        g_autofree char *option = g_strdup_printf("tlb.l%d_miss_latency", level);
        const char *latency = g_hash_table_lookup(scope.stats->run->config, option);
        cycles += latency ? rule_scope_get(scope, counter) * g_ascii_strtod(latency, NULL) : NAN;
    }
    return cycles;
}

static double tlb_requests(RuleScope scope)
{
    return rule_scope_get(scope, "l1_tlb_hits") + rule_scope_get(scope, "l1_tlb_misses");
}

/* Every launch starts with cold TLBs, so misses are a fault only in a long launch that mainly
 * waits for memory. */
static void tlb_misses(RuleScope scope, GArray *faults)
{
    enum {
        SHORTEST_LAUNCH = 20000,
        TRIP_CYCLES = 500 /* roughly a request's latency without TLB misses */
    };
    RuleScope kernel = {scope.stats, NULL};
    Stall stall;
    if (!(scope.stats->cycles >= (double)SHORTEST_LAUNCH * scope.stats->timed) ||
        !rules_main_stall(kernel, &stall) || !g_str_equal(stall.counter, "stall_memory"))
        return;
    report(faults,
           (Fault){.weight = tlb_cycles(scope) /
                             (tlb_cycles(kernel) + TRIP_CYCLES * tlb_requests(kernel)),
                   .advice = "It touches more pages than the TLBs hold: keep the addresses "
                             "that are used together close together.",
                   .column = "l1_tlb_misses"},
           "TLB misses add %s cycles to each request that leaves L1",
           quantity_count(round(tlb_cycles(scope) / tlb_requests(scope))).text);
}

static double all_l1_requests(RuleScope scope)
{
    return kernel_stats_sum(scope.stats, "l1_load_requests ?l1_store_requests ?l1_atomic_requests "
                                         "?local_load_requests ?local_store_requests");
}

static void atomics(RuleScope scope, GArray *faults)
{
    double requests = rule_scope_get(scope, "l1_atomic_requests");
    if (requests >= 0.25 * all_l1_requests(scope))
        report(faults,
               (Fault){.weight = 0.5 * requests / all_l1_requests(scope),
                       .advice = "Atomics on one address take turns: combine values within the "
                                 "warp or block first.",
                       .column = "l1_atomic_requests"},
               "%s warp-wide atomics on global memory", quantity_count(requests).text);
}

static void local_memory(RuleScope scope, GArray *faults)
{
    double loads = rule_scope_get(scope, "local_load_requests");
    double stores = rule_scope_get(scope, "local_store_requests");
    report(faults,
           (Fault){.weight = (loads + stores) / all_l1_requests(scope),
                   .advice = "An array indexed by a variable lives in local memory: unroll the "
                             "loop over it, or move it to shared memory.",
                   .column = loads >= stores ? "local_load_requests" : "local_store_requests"},
           "%s accesses to local memory", quantity_count(loads + stores).text);
}

static void host_memory(RuleScope scope, GArray *faults)
{
    double read = rule_scope_get(scope, "host_read_bytes");
    double written = rule_scope_get(scope, "host_write_bytes");
    double all = kernel_stats_sum(
        scope.stats, "host_read_bytes host_write_bytes dram_read_bytes dram_write_bytes");
    report(faults,
           (Fault){.weight = (read + written) / all,
                   .advice = "Host memory is far slower than the GPU's own: copy data that is used "
                             "more than once.",
                   .column = read >= written ? "host_read_bytes" : "host_write_bytes"},
           "%s to or from host memory", quantity_bytes(read + written).text);
}

/* ---- Shared memory -------------------------------------------------------------------------- */

static void bank_conflicts(RuleScope scope, GArray *faults)
{
    const char *counter = isnan(rule_scope_get(scope, "shared_wavefronts")) ? "smem_bk_conflicts"
                                                                            : "shared_wavefronts";
    double passes = rule_scope_get(scope, counter),
           extra = rule_scope_get(scope, "shared_bank_conflicts");
    double requests = rule_scope_get(scope, "shared_load_requests") +
                      rule_scope_get(scope, "shared_store_requests");
    if (!(extra > 0 && passes >= WASTEFUL_RATIO * (passes - extra)))
        return;
    Fault fault = {.weight = extra / passes * share_of(scope, counter),
                   .advice = "Threads of a warp want different words of one bank. Where that comes "
                             "of a stride, pad the array by one element a row.",
                   .column = "shared_bank_conflicts",
                   .within_sm = true};
    if (requests > 0)
        report(faults, fault,
               "bank conflicts: %s passes per shared-memory access where %s would do",
               quantity_count(passes / requests).text,
               quantity_count((passes - extra) / requests).text);
    else
        report(faults, fault, "bank conflicts make %s of the passes through shared memory",
               quantity_percent(100 * extra / passes).text);
}

/* ---- Control flow --------------------------------------------------------------------------- */

#define DIVERGENCE_ADVICE                                                                          \
    "Give the threads of a warp the same path and equal work: sort or bin the work, or let a "     \
    "warp share one item."

/* The share of lanes that are inactive, from 0 to 1, among those that have a thread. */
static double idle_lanes(RuleScope scope)
{
    double lanes = rule_scope_get(scope, "active_lanes");
    if (isnan(lanes))
        lanes = rule_scope_get(scope, "thread_instructions") /
                rule_scope_get(scope, "warp_instructions");
    return lanes > 0 ? 1 - lanes / kernel_stats_lanes(scope.stats) : NAN;
}

/* A divergent branch is harmless if the kernel's warps stay nearly full overall. */
static void divergent_branch(RuleScope scope, GArray *faults)
{
    double idle = idle_lanes((RuleScope){scope.stats, NULL});
    if (scope.row && idle >= 0.15)
        report(faults,
               (Fault){.weight = idle * share_of(scope, "divergent_branches"),
                       .advice = DIVERGENCE_ADVICE,
                       .column = "divergent_branches"},
               "warps diverge here %s times",
               quantity_count(rule_scope_get(scope, "divergent_branches")).text);
}

static void few_lanes(RuleScope scope, GArray *faults)
{
    const LineTable *lines = scope.stats->lines;
    double share = scope.row ? share_of(scope, lines->columns[lines->cost].name) : 1;
    double idle = idle_lanes(scope);
    if (idle >= 0.35)
        report(
            faults,
            (Fault){.weight = idle * share, .advice = DIVERGENCE_ADVICE, .column = "active_lanes"},
            "only %s of %d lanes active",
            quantity_count(kernel_stats_lanes(scope.stats) * (1 - idle)).text, WARP_SIZE);
}

/* ---- Applying them -------------------------------------------------------------------------- */

static void (*const rules[])(RuleScope scope, GArray *faults) = {
    uncoalesced, l2_misses,      tlb_misses,       atomics,   local_memory,
    host_memory, bank_conflicts, divergent_branch, few_lanes,
};

static void fault_clear(void *fault)
{
    g_free(((Fault *)fault)->text);
}

static int compare_faults(const void *left, const void *right)
{
    double a = ((const Fault *)left)->weight, b = ((const Fault *)right)->weight;
    return (a < b) - (a > b);
}

GArray *rules_apply(RuleScope scope)
{
    GArray *faults = g_array_new(false, false, sizeof(Fault));
    g_array_set_clear_func(faults, fault_clear);
    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++)
        rules[i](scope, faults);
    g_array_sort(faults, compare_faults);
    return faults;
}

bool rules_main_stall(RuleScope scope, Stall *stall)
{
    static const Stall stalls[] = {
#define STALL(...) {__VA_ARGS__, 0},
#include "logparse/analysis/source/stalls.def"
#undef STALL
    };
    double most = 0, all = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(stalls); i++) {
        double cycles = rule_scope_get(scope, stalls[i].counter);
        all += fmax(cycles, 0);
        if (cycles > most) {
            most = cycles;
            *stall = stalls[i];
        }
    }
    stall->share_pct = 100 * most / all;
    return most > 0;
}
