/* memory_flow.c: evaluates memory_links.def, and each memory's hit rates, for a kernel. */
#include "logparse/analysis/kernel/memory_flow.h"

#include <math.h>

#include "logparse/analysis/kernel/utilization.h"

static const struct memory {
    const char *name;
    UnitId unit;
} memories[HOP_COUNT] = {
    [HOP_L1] = {"L1 cache", UNIT_L1},        [HOP_SHARED] = {"Shared memory", UNIT_SHARED},
    [HOP_L2] = {"L2 cache", UNIT_L2},        [HOP_DRAM] = {"DRAM", UNIT_DRAM},
    [HOP_HOST] = {"Host memory", UNIT_HOST},
};

typedef enum shown { ALWAYS, IF_USED, OTHERWISE } Shown;

static const struct link_row {
    HopId hop;
    const char *label;
    LinkWay way;
    Shown shown;
    const char *count, *count_unit, *bytes;
    double scale;
} link_rows[] = {
#define LINK(...) {__VA_ARGS__},
#include "logparse/analysis/kernel/memory_links.def"
#undef LINK
};

/* A sum, or a ratio of two. A fact that is not known, or has nothing to divide by, is left out. */
static const struct fact_row {
    HopId hop;
    bool percent;
    const char *label, *sum, *divisor;
} fact_rows[] = {
    {HOP_L1, true, "Load hits", "l1_load_hits", "l1_load_sectors -l1_load_bypasses"},
    {HOP_L1, true, "Load hits", "l1_load_hits", "l1_load_sectors"},
    {HOP_L1, true, "Local hits", "local_load_hits", "local_load_hits local_load_misses"},
    {HOP_L1, true, "Texture hits", "texture_hits", "texture_hits texture_misses"},
    {HOP_L1, true, "Constant hits", "constant_hits", "constant_hits constant_misses"},
    {HOP_L1, false, "Sectors/load", "l1_load_sectors", "l1_load_requests"},
    {HOP_L1, false, "Sectors/store", "l1_store_sectors", "l1_store_requests"},
    {HOP_L1, false, "Trans./load", "load_transactions", "l1_load_requests"},
    {HOP_L1, false, "Trans./store", "store_transactions", "l1_store_requests"},
    {HOP_SHARED, false, "Conflicts", "shared_bank_conflicts", NULL},
    {HOP_L2, true, "Read hits", "l2_read_hits", "l2_read_sectors"},
    {HOP_L2, true, "Read hits", "l2_read_hits", "l2_read_hits l2_read_misses"},
    {HOP_L2, true, "Write hits", "l2_write_hits", "l2_write_hits l2_write_misses"},
    {HOP_L2, true, "Far read hits", "l2_far_hits", "l2_read_sectors"},
    {HOP_L2, true, "TLB hits", "l1_tlb_hits", "l1_tlb_hits l1_tlb_misses"},
    {HOP_L2, false, "Page walks", "l3_tlb_misses", NULL},
    {HOP_DRAM, true, "Row hits", "dram_row_hits", "dram_row_hits dram_row_misses"},
};

static bool has_link(const Hop *hop, LinkWay way)
{
    for (unsigned i = 0; i < hop->links->len; i++)
        if (g_array_index(hop->links, MemoryLink, i).way & way)
            return true;
    return false;
}

static void add_link(MemoryFlow *flow, const KernelStats *stats, const struct link_row *row)
{
    Hop *hop = &flow->hops[row->hop];
    MemoryLink link = {.label = row->label,
                       .way = row->way,
                       .count = row->count ? kernel_stats_sum(stats, row->count) : NAN,
                       .count_unit = row->count_unit,
                       .bytes =
                           row->bytes ? row->scale * kernel_stats_sum(stats, row->bytes) : NAN};
    double traffic = fmax(link.count, link.bytes);
    if (isnan(traffic) || (row->shown == IF_USED && traffic == 0) ||
        (row->shown == OTHERWISE && has_link(hop, row->way)))
        return;
    double peak = utilization_of(stats, memories[row->hop].unit).peak * stats->cycles;
    link.peak_pct = peak > 0 ? 100 * link.bytes / peak : NAN;
    g_array_append_val(hop->links, link);
    flow->empty = false;
    flow->has_peaks |= !isnan(link.peak_pct);
}

static void add_fact(Hop *hop, const KernelStats *stats, const struct fact_row *row)
{
    const GArray *facts = hop->facts;
    if (facts->len > 0 &&
        g_str_equal(g_array_index(facts, MemoryFact, facts->len - 1).label, row->label))
        return;
    MemoryFact fact = {row->label, kernel_stats_sum(stats, row->sum), row->percent};
    if (row->divisor)
        fact.value *= (row->percent ? 100 : 1) / kernel_stats_sum(stats, row->divisor);
    if (isfinite(fact.value))
        g_array_append_val(hop->facts, fact);
}

MemoryFlow *memory_flow_new(const KernelStats *stats)
{
    MemoryFlow *flow = g_new0(MemoryFlow, 1);
    flow->empty = true;
    for (HopId id = 0; id < HOP_COUNT; id++)
        flow->hops[id] = (Hop){.name = memories[id].name,
                               .links = g_array_new(false, false, sizeof(MemoryLink)),
                               .facts = g_array_new(false, false, sizeof(MemoryFact)),
                               .peak_pct = utilization_of(stats, memories[id].unit).peak_pct};
    if (kernel_stats_is_functional(stats) && stats->run->kind == RUN_WARPSIM) {
        flow->caveat = "No memory chart: it ran functionally, without the memory system.";
        return flow;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(link_rows); i++)
        add_link(flow, stats, &link_rows[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(fact_rows); i++)
        add_fact(&flow->hops[fact_rows[i].hop], stats, &fact_rows[i]);
    if (flow->empty)
        flow->caveat = "No memory chart: the run has no memory counters for this kernel.";
    else if (stats->run->kind == RUN_GPGPUSIM)
        flow->caveat = "GPGPU-Sim gives no peak rates, and the L2 and DRAM counts of its log end "
                       "at each launch's last sample.";
    else if (!flow->has_peaks)
        flow->caveat = "No shares of peak: they need the kernel's cycles and the GPU's peak rates.";
    return flow;
}

void memory_flow_free(MemoryFlow *flow)
{
    for (HopId id = 0; id < HOP_COUNT; id++) {
        g_array_unref(flow->hops[id].links);
        g_array_unref(flow->hops[id].facts);
    }
    g_free(flow);
}
