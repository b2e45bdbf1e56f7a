/* summary.c: sums launches by kernel, and lays the sums out as a table. */
#include "sim/stats/summary.h"

#include "sim/stats/tables.h"

#include <inttypes.h>

enum { MAX_ROWS = 20, MAX_NAME = 32 };

/* A kernel's timed launches have one row, and its functional ones another. */
typedef struct kernel_totals {
    char *kernel;
    bool timed;
    uint64_t launches;
    Cycle cycles;
    double occupancy_cycles; /* the percentage, weighted by each launch's cycles */
    Counts counts;
} KernelTotals;

struct summary {
    const Config *config;
    GPtrArray *rows;
    GHashTable *by_kernel[2]; /* indexed by `timed` */
};

static void free_row(void *data)
{
    KernelTotals *row = data;
    g_free(row->kernel);
    g_free(row);
}

Summary *summary_new(const Config *config)
{
    Summary *summary = g_new(Summary, 1);
    summary->config = config;
    summary->rows = g_ptr_array_new_with_free_func(free_row);
    for (size_t i = 0; i < G_N_ELEMENTS(summary->by_kernel); i++)
        summary->by_kernel[i] = g_hash_table_new(g_str_hash, g_str_equal);
    return summary;
}

void summary_free(Summary *summary)
{
    for (size_t i = 0; i < G_N_ELEMENTS(summary->by_kernel); i++)
        g_hash_table_unref(summary->by_kernel[i]);
    g_ptr_array_unref(summary->rows);
    g_free(summary);
}

void summary_add(Summary *summary, const LaunchReport *launch)
{
    KernelTotals *row = g_hash_table_lookup(summary->by_kernel[launch->timed], launch->kernel);
    if (!row) {
        row = g_new(KernelTotals, 1);
        *row = (KernelTotals){.kernel = g_strdup(launch->kernel), .timed = launch->timed};
        g_hash_table_insert(summary->by_kernel[launch->timed], row->kernel, row);
        g_ptr_array_add(summary->rows, row);
    }
    row->launches++;
    row->cycles += launch->cycles;
    row->occupancy_cycles += launch->occupancy_pct * launch->cycles;
    counts_add(&row->counts, &launch->counts);
}

static int longest_first(const void *a, const void *b)
{
    const KernelTotals *left = *(KernelTotals *const *)a, *right = *(KernelTotals *const *)b;
    return (left->cycles < right->cycles) - (left->cycles > right->cycles);
}

static void append_share(GString *text, int width, double part, double whole)
{
    if (whole > 0)
        g_string_append_printf(text, " %*.0f%%", width - 1, 100 * part / whole);
    else
        g_string_append_printf(text, " %*s", width, "-");
}

static const char *main_stall(const Counts *counts)
{
    Counter most = COUNT_STALL_DEPENDENCY;
    for (Counter stall = most; stall <= COUNT_STALL_NOT_SELECTED; stall++)
        if (counts->of[stall] > counts->of[most])
            most = stall;
    if (most == COUNT_STALL_BRANCH) /* which is not only after branches */
        return "fetch";
    return counts->of[most] ? COUNTERS[most].name + strlen("stall_") : "-";
}

static void append_timing(GString *text, const Config *config, const KernelTotals *row)
{
    const uint64_t *of = row->counts.of;
    double cycles = row->cycles;
    g_string_append_printf(text, " %11" PRIu64 " %6.2f", row->cycles,
                           of[COUNT_WARP_INSTRUCTIONS] / MAX(cycles, 1) / config->sm_count);
    append_share(text, 9, row->occupancy_cycles, 100 * cycles);
    append_share(text, 6, of[COUNT_L1_LOAD_HITS], of[COUNT_L1_LOAD_SECTORS]);
    append_share(text, 6, of[COUNT_L2_READ_HITS], of[COUNT_L2_READ_SECTORS]);
    append_share(text, 8, of[COUNT_DRAM_READ_BYTES] + of[COUNT_DRAM_WRITE_BYTES],
                 cycles * config_dram_bytes_per_cycle(config));
    g_string_append_printf(text, "  %s\n", main_stall(&row->counts));
}

static void append_row(GString *text, const Config *config, const KernelTotals *row, int name_width)
{
    bool cut = strlen(row->kernel) > MAX_NAME;
    g_string_append_printf(text, "%-*.*s%s %8" PRIu64 " %12" PRIu64, name_width - cut,
                           name_width - cut, row->kernel, cut ? "~" : "", row->launches,
                           row->counts.of[COUNT_WARP_INSTRUCTIONS]);
    if (row->timed)
        append_timing(text, config, row);
    else
        g_string_append_printf(text, " %11s\n", "not timed");
}

char *summary_format(const Summary *summary)
{
    GString *text = g_string_new(NULL);
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    g_ptr_array_extend(rows, summary->rows, NULL, NULL);
    g_ptr_array_sort(rows, longest_first);
    unsigned shown = MIN(rows->len, MAX_ROWS);

    size_t name_width = strlen("kernel");
    for (unsigned i = 0; i < shown; i++)
        name_width = CLAMP(strlen(((KernelTotals *)rows->pdata[i])->kernel), name_width, MAX_NAME);
    if (shown)
        g_string_printf(text, "%-*s %8s %12s %11s %6s %9s %6s %6s %8s  %s\n", (int)name_width,
                        "kernel", "launches", "warp instrs", "cycles", "IPC/SM", "occupancy",
                        "L1 hit", "L2 hit", "DRAM use", "main stall");
    for (unsigned i = 0; i < shown; i++)
        append_row(text, summary->config, rows->pdata[i], (int)name_width);
    if (rows->len > shown)
        g_string_append_printf(text, "and %u shorter kernels\n", rows->len - shown);
    return g_string_free(text, false);
}
