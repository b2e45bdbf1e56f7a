/* findings_test.c: findings, the memory chart and the roofline, for each kind of run. */
#include <math.h>

#include "logparse/analysis/kernel/findings.h"
#include "logparse/analysis/kernel/roofline.h"
#include "logparse/base/quantity.h"
#include "tests/support/command.h"
#include "tests/viewer/assert_text.h"
#include "tests/viewer/opened.h"
#include "visualizer/plot/charts/kernel_charts.h"
#include "visualizer/plot/charts/memory_chart.h"
#include "visualizer/plot/draw/image.h"

#define NSIGHT "tests/data/nsight/transpose.raw.csv"

static char *findings_text(const KernelStats *stats)
{
    g_autoptr(GPtrArray) findings = findings_new(stats);
    GString *text = g_string_new(NULL);
    for (unsigned i = 0; i < findings->len; i++)
        g_string_append_printf(text, "%s\n", ((const Finding *)findings->pdata[i])->text);
    return g_string_free(text, false);
}

static void check_finding(const Opened *opened, const char *kernel, const char *expected)
{
    g_autofree char *text = findings_text(opened_kernel(opened, kernel));
    assert_contains(text, expected);
}

static void test_run_folder(void)
{
    g_autoptr(Opened) opened = opened_new(HANDMADE);
    check_finding(opened, "stream", "Limited by DRAM bandwidth: 80% of its peak\n");
    g_autofree char *text = findings_text(opened_kernel(opened, "scatter<float>"));
    g_assert_cmpstr(
        text, ==,
        "Limited by the load/store unit: 75% of stall cycles are spent waiting for room "
        "in the load/store unit; the busiest resource is L2 bandwidth, at 8.3% of its peak\n"
        "main.cu:6: 32 sectors per store where 4 would do; 71% of stall cycles\n"
        "util.h:1: 20% of stall cycles, mostly waiting for global memory\n"
        "main.cu:7: only 1 of 32 lanes active; 9% of stall cycles\n");
}

static void test_gpgpusim(void)
{
    g_autoptr(Opened) opened = opened_new(LEGACY("transpose-qv100"));
    check_finding(opened, "direct", "transpose.cu:15: 32 transactions per store where 4 would do");
    check_finding(
        opened, "tiled<0>",
        "transpose.cu:30: bank conflicts: 32 passes per shared-memory access where 1 would do");
    g_autofree char *padded = findings_text(opened_kernel(opened, "tiled<1>"));
    g_assert_null(strstr(padded, "would do"));

    g_autoptr(Opened) bfs = opened_new(LEGACY("bfs-gtx480"));
    g_autoptr(KernelStats) launch = kernel_stats_of_launch(bfs->run, bfs->profile, 2, NULL);
    g_assert_null(launch->lines);
    assert_contains(kernel_stats_missing(launch), "only for all of a kernel's launches");
}

static void test_nsight(void)
{
    g_autoptr(Opened) opened = opened_new(NSIGHT);
    check_finding(opened, "transpose_naive", "\n32 sectors per store where 4 would do\n");
    check_finding(opened, "transpose_tiled", "Limited by shared-memory bandwidth: 74% of its peak");
}

/* Each case is one line's counters, the launch's figures, and what must be said of them. */
static void test_rules(void)
{
    static const char *const cases[][4] = {
        {"l1_load_requests,l1_atomic_requests", "10,90", "", "a.cu:1: 90 warp-wide atomics"},
        {"l1_load_requests,local_load_requests,local_store_requests", "10,20,20", "",
         "a.cu:1: 40 accesses to local memory"},
        {"host_read_bytes,host_write_bytes,dram_read_bytes,dram_write_bytes", "4000,0,0,0", "",
         "a.cu:1: 4 kB to or from host memory"},
        {"l1_load_requests,l1_load_sectors,l1_store_sectors", "10,320,0", "",
         "32 sectors per load where 4 would do for floats"},
        {"warp_instructions,divergent_branches", "200,7", "",
         "a.cu:1: warps diverge here 7 times; only 16 of 32 lanes active"},
        {"stall_barrier,stall_memory", "90,10", "", "Limited by barriers: 90% of stall cycles"},
        {"fp32_flops", "96000", "", "Limited by single-precision arithmetic: 75% of its peak"},
        {"stall_memory", "1", ", \"sm_active_cycles\": 200",
         "Limited by launch overhead: no SM is active in 80% of its cycles"},
        {"stall_memory", "1", ", \"grid\": [3, 1, 1]",
         "Too few blocks to fill the GPU: 3 for 4 SMs"},
        {"stall_memory", "1",
         ", \"grid\": [99, 1, 1], \"blocks_per_sm\": 2, \"occupancy_pct\": 12, "
         "\"occupancy_limit\": \"registers\"",
         "Occupancy is 12%, held down by the SM's limit on registers"},
        {"stall_memory,l1_tlb_hits,l1_tlb_misses,l2_tlb_misses,l3_tlb_misses", "1,500,500,400,100",
         ", \"cycles\": 30000", "a.cu:1: TLB misses add 115 cycles to each request"},
        {"stall_memory,l1_tlb_hits,l1_tlb_misses,l2_tlb_misses,l3_tlb_misses", "1,500,500,400,100",
         "", "a.cu:1: 100% of stall cycles"},
        {"l2_read_hits,l2_read_misses,l2_far_hits", "10,90,30", "", "60% of its L2 reads miss"},
        {"stall_memory", "1", ", \"grid\": [2, 1, 1]",
         "Limited by too few blocks: 2 for 4 SMs\nIts warps are held up by memory latency"},
        {"stall_memory,stall_shared,stall_pipe", "40,30,30", "",
         "a.cu:1: 100% of stall cycles, 40% of them waiting for global memory"},
        {"warp_instructions,stall_memory", "400,1", ", \"block\": [8, 1, 1]",
         "global memory\nBlocks of 8 threads fill only 25% of their warps' lanes"},
        {"executions", "1", ", \"timed\": false", "it ran without timing"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *manifest = g_strdup_printf(
            "{\"format\": 1, \"status\": \"complete\", \"gpu\": {\"sms\": 4, \"peak_per_cycle\": "
            "{\"fp32_flops\": 128}},"
            " \"config\": {\"tlb.l1_miss_latency\": 10, \"tlb.l2_miss_latency\": 100, "
            "\"tlb.l3_miss_latency\": 700},"
            " \"launches\": [{\"kernel\": \"k\", \"start_cycle\": 0, \"cycles\": 1000%s}]}",
            cases[i][2]);
        g_autofree char *folder = g_path_get_dirname(scratch_file("run.json", manifest));
        g_autofree char *path = g_build_filename(folder, "lines.csv", NULL);
        g_autofree char *lines = g_strdup_printf(
            "kernel,ptx_line,file,line,thread_instructions,%s\nk,1,a.cu,1,3200,%s\n", cases[i][0],
            cases[i][1]);
        g_assert_true(g_file_set_contents(path, lines, -1, NULL));
        g_autoptr(Opened) opened = opened_new(folder);
        check_finding(opened, "k", cases[i][3]);
    }
}

static void draw_memory(cairo_t *cr, const Theme *theme, double width, double height, void *stats)
{
    memory_chart_draw(cr, theme, width, height, stats);
}

static void check_memory_chart(const char *path, const char *kernel, const char *const *expected)
{
    g_autoptr(Opened) opened = opened_new(path);
    Drawing drawing = {draw_memory, (void *)opened_kernel(opened, kernel), MEMORY_CHART_WIDTH,
                       MEMORY_CHART_HEIGHT, false};
    g_autofree char *text = image_transcript(&drawing);
    for (; *expected; expected++)
        assert_contains(text, *expected);
}

static void test_memory_chart(void)
{
    check_memory_chart(
        HANDMADE, "stream",
        (const char *[]){"Cached loads\nnone\nBypassing loads · 10%\n400 sectors · 12.8 kB\n",
                         "Writes · 40%\n12.8 kB\nDRAM\nOf peak\n80%\n", NULL});
    check_memory_chart(
        HANDMADE, "scatter<float>",
        (const char *[]){"Load hits\n75%\n", "Sectors/store\n32\n", "Atomics", NULL});
    check_memory_chart(LEGACY("transpose-qv100"), "tiled<0>",
                       (const char *[]){"Shared loads\n8,192 requests · 1.05 MB\n",
                                        "Conflicts\n253,952\n", "not measured\nHost memory",
                                        "no peak rates", NULL});
    check_memory_chart(NSIGHT, "transpose_naive",
                       (const char *[]){"Global stores · 5.1%\n204,800 requests · 210 MB\n", NULL});
}

static void test_roofline(void)
{
    g_autoptr(Opened) opened = opened_new(HANDMADE);
    g_autoptr(Roofline) flops =
        roofline_new(opened->kernels, opened_kernel(opened, "scatter<float>"));
    g_assert_cmpstr(flops->work, ==, "FLOP");
    g_assert_cmpuint(flops->points->len, ==, ROOF_LEVELS);
    const RoofPoint *dram = &g_array_index(flops->points, RoofPoint, ROOF_DRAM);
    g_assert_cmpfloat(dram->intensity, ==, 1280.0 / 256);
    g_assert_cmpfloat_with_epsilon(dram->rate, 1280 / 4e-6, 1);
    g_assert_cmpfloat(flops->bandwidths[ROOF_DRAM].rate, ==, 32e9);
    g_assert_cmpfloat(g_array_index(flops->ceilings, Roof, 0).rate, ==, 128e9);

    g_autoptr(Roofline) integer = roofline_new(opened->kernels, opened_kernel(opened, "stream"));
    g_assert_cmpstr(integer->work, ==, "warp instructions");
    g_assert_cmpfloat(g_array_index(integer->ceilings, Roof, 0).rate, ==, 8e9);

    g_autoptr(Opened) legacy = opened_new(LEGACY("gather-l2-768k"));
    g_autoptr(Roofline) none = roofline_new(legacy->kernels, NULL);
    assert_contains(none->missing, "peak rates");
}

static void test_quantities(void)
{
    assert_text(quantity_count(0), "0");
    assert_text(quantity_count(3.06), "3.1");
    assert_text(quantity_count(100), "100");
    assert_text(quantity_count(-7003), "-7,003");
    assert_text(quantity_count(999999.7), "1M");
    assert_text(quantity_count(NAN), "\u2013");
    assert_text(quantity_bytes(999.9), "1 kB");
    assert_text(quantity_percent(0.01), "<0.1%");
    assert_text(quantity_percent(99.7), "99.7%");
    assert_text(quantity_plain(-126586.4), "-126,586");
    assert_text(quantity_plain(0.65224), "0.652");
    assert_text(quantity_plain(NAN), "-");
    assert_text(quantity_change(10), "+10.0%");
    assert_text(quantity_change(2460), "x25.6");
    assert_text(quantity_change(INFINITY), "new");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/findings/run-folder", test_run_folder);
    g_test_add_func("/findings/gpgpusim", test_gpgpusim);
    g_test_add_func("/findings/nsight", test_nsight);
    g_test_add_func("/findings/rules", test_rules);
    g_test_add_func("/findings/memory-chart", test_memory_chart);
    g_test_add_func("/findings/roofline", test_roofline);
    g_test_add_func("/findings/quantities", test_quantities);
    return g_test_run();
}
