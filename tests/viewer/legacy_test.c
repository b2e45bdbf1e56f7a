/* legacy_test.c: real GPGPU-Sim folders: their raw figures, and the launches found in them. */
#include "logparse/base/csv.h"
#include "logparse/series/extent.h"
#include "tests/viewer/logs.h"

static void test_expected(const void *name)
{
    g_autofree char *folder = g_strconcat(LEGACY(""), name, NULL);
    g_autofree char *table = g_build_filename(folder, "expected.csv", NULL);
    g_autoptr(Csv) csv = csv_open(table, "log_tag", NULL);
    g_autoptr(GString) raw = g_string_new("log_tag,samples,series,raw_sum\n");
    const Run *run = must_open(folder);
    while (csv_next(csv)) {
        g_string_append_printf(raw, "%s,%s,%s,%s\n", csv_text(csv, 0), csv_text(csv, 1),
                               csv_text(csv, 2), csv_text(csv, 3));
        const Metric *metric = run_metric(run, csv_text(csv, 0));
        g_assert_cmpstr(shape_name(metric->shape), ==, csv_text(csv, csv_column(csv, "shape")));
        const char *alias = csv_text(csv, csv_column(csv, "av_name"));
        g_assert_true(!*alias || run_metric(run, alias) == metric);
    }
    const Outcome *info = run_command(WARPSCOPE, "info", folder, "--csv", NULL);
    assert_status(info, 0);
    g_assert_cmpstr(info->out, ==, raw->str);
    g_assert_cmpstr(info->err, ==, "");
}

/* "expand:11381 commit:1665 ..." */
static const char *launches_of(const Run *run, unsigned most)
{
    GString *text = g_string_new("");
    for (unsigned i = 0; i < MIN(run->launches->len, most); i++) {
        const Launch *launch = run->launches->pdata[i];
        g_string_append_printf(text, "%s%s:%.0f", i ? " " : "", launch->kernel, launch->cycles);
    }
    g_test_queue_free(text->str);
    return g_string_free(text, FALSE);
}

static void test_true_launches(void)
{
    const Run *run = must_open(LEGACY("bfs-gtx480"));
    g_assert_cmpstr(launches_of(run, 3), ==, "expand:11381 commit:1665 expand:10897");
    g_assert_cmpfloat(counters_get(run->totals, "cycles"), ==, 153594);
    g_assert_cmpfloat(run->interval, ==, 500);
    g_assert_false(run->approximate_cycles);
    /* The first sample of a launch also holds the tail of the one before. */
    g_assert_cmpuint(((Launch *)run->launches->pdata[1])->first_sample, ==, 22);
    g_assert_cmpfloat(run_sample(run, 22)->start, ==, 11000);
    g_assert_cmpfloat(run_sample(run, 22)->cycles, ==, 381 + 500);
    g_assert_cmpfloat(counters_get(run->totals, "l2_read_misses"), ==, 20538);

    run = must_open(LEGACY("transpose-qv100/") LEGACY_LOG);
    g_assert_cmpstr(launches_of(run, 9), ==, "direct:13122 tiled<0>:10879 tiled<1>:7494");
    g_assert_cmpstr(run->name, ==, "transpose-qv100");
    g_assert_cmpstr(run_source_path(run, "/far/away/transpose.cu"), ==,
                    LEGACY("transpose-qv100/transpose.cu"));
}

static void test_launches_without_samples(void)
{
    const Run *run = must_open(LEGACY("bfs-gtx480-coarse"));
    const Launch *commit = run->launches->pdata[1], *last = run->launches->pdata[14];
    g_assert_cmpuint(run->launches->len, ==, 16);
    g_assert_cmpuint(commit->first_sample, ==, commit->end_sample);
    g_assert_cmpuint(last->first_sample, ==, 25);
    g_assert_cmpuint(last->end_sample, ==, 26);
}

static void test_log_alone(void)
{
    const Run *run = must_open(copy_legacy_files("bfs-gtx480", LEGACY_LOG));
    g_assert_cmpstr(launches_of(run, 2), ==, "kernel 1:11000 kernel 2:1500");
    g_assert_cmpfloat(counters_get(run->totals, "cycles"), ==, 149500);
    g_assert_true(run->approximate_cycles);
    g_assert_cmpfloat(
        counters_get(((Launch *)run->launches->pdata[0])->counters, "thread_instructions"), ==,
        295256);

    /* Two launches in a row have one sample each, at the same cycle count. */
    run = must_open(copy_legacy_files("bfs-gtx480-coarse", LEGACY_LOG));
    g_assert_cmpuint(run->launches->len, ==, 8);
}

static void test_names_from_ptx(void)
{
    const Run *run =
        must_open(copy_legacy_files("transpose-qv100", LEGACY_LOG " transpose.sm_70.ptx"));
    g_assert_cmpstr(launches_of(run, 9), ==, "direct:13000 tiled<0>:10500 tiled<1>:7000");
}

#define STATISTICS(name, cycles, all_cycles, all_instructions)                                     \
    "kernel_name = " name " \r\ngpu_sim_cycle = " #cycles "\r\ngpu_sim_insn = 1182720\r\n"         \
    "gpu_tot_sim_cycle = " #all_cycles "\r\ngpu_tot_sim_insn = " #all_instructions "\r\n"

static void test_printed_statistics(void)
{
    const char *folder = copy_legacy_files("gather-l2-192k", LEGACY_LOG " stats_tail.txt");
    const Run *run = must_open(folder);
    g_assert_cmpstr(launches_of(run, 9), ==, "kernel 1:63000 gather:63259");
    g_assert_cmpfloat(((Launch *)run->launches->pdata[1])->start_cycle, ==, 63327);
    g_assert_true(run->approximate_cycles);

    write_in_folder(folder, "job.out",
                    STATISTICS("_Z1av", 63327, 63327, 1182720)
                        STATISTICS("b", 63259, 126586, 2365440));
    run = must_open(folder);
    g_assert_cmpstr(launches_of(run, 9), ==, "a:63327 b:63259");
    g_assert_false(run->approximate_cycles);
}

static void test_stale_statistics(void)
{
    const char *folder = copy_legacy_files("gather-l2-192k", LEGACY_LOG);
    write_in_folder(folder, "job.out", STATISTICS("other", 54084, 54084, 1182720));
    const Run *run = must_open(folder);
    g_assert_cmpstr(launches_of(run, 9), ==, "kernel 1:63000 kernel 2:63000");
    assert_contains(warnings_of(run), "job.out: its launches are not the log's");
}

static void test_config(void)
{
    const char *folder = copy_legacy_files("bfs-gtx480-coarse", LEGACY_LOG);
    write_in_folder(folder, "gpgpusim.config",
                    "# clocks\n-gpgpu_clock_domains 700.0:700.0:700.0:924.0 # MHz\n"
                    "-gpgpu_shader_core_pipeline\t1536:32\n-timing \"a=1:\n  b=2\"\n-offset -1");
    const Run *run = must_open(folder);
    g_assert_cmpfloat(run->gpu.clock_mhz, ==, 700);
    g_assert_cmpfloat(run->gpu.warps_per_sm, ==, 48);
    g_assert_cmpstr(g_hash_table_lookup(run->config, "timing"), ==, "\"a=1: b=2\"");
    g_assert_cmpstr(g_hash_table_lookup(run->config, "offset"), ==, "-1");
}

static void test_folder_without_log(void)
{
    const Run *run = must_open(copy_legacy_files("bfs-gtx480", "gpgpu_inst_stats.txt kernels.csv"));
    g_assert_cmpuint(run->samples->len, ==, 0);
    g_assert_cmpuint(run->launches->len, ==, 16);
    g_assert_nonnull(run->files.inst_stats);
}

static void test_cflog(void)
{
    const Run *run = must_open(LEGACY("bfs-gtx480"));
    g_autoptr(GArray) sums = cflog_sum_lines(run, ALL_SMS, 0, run->samples->len);
    g_assert_cmpfloat(g_array_index(sums, double, 30), ==, 4194368);
    const Series *line = must_compute(run, "CFLog[30]", FORM_PER_SAMPLE);
    g_assert_cmpfloat(series_extent(line, 0, 0, line->samples).sum, ==, 4194368);
    const Series *sm = must_compute(run, "sum(CFLog00)", FORM_PER_SAMPLE);
    g_assert_cmpfloat(series_extent(sm, 0, 0, sm->samples).sum, ==, 12461283);
}

int main(int argc, char **argv)
{
    static const char *const runs[] = {"bfs-gtx480", "bfs-gtx480-coarse", "gather-l2-192k",
                                       "gather-l2-768k", "transpose-qv100"};
    g_test_init(&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(runs); i++) {
        g_autofree char *path = g_strconcat("/legacy/expected/", runs[i], NULL);
        g_test_add_data_func(path, runs[i], test_expected);
    }
    g_test_add_func("/legacy/true-launches", test_true_launches);
    g_test_add_func("/legacy/launches-without-samples", test_launches_without_samples);
    g_test_add_func("/legacy/log-alone", test_log_alone);
    g_test_add_func("/legacy/names-from-ptx", test_names_from_ptx);
    g_test_add_func("/legacy/printed-statistics", test_printed_statistics);
    g_test_add_func("/legacy/stale-statistics", test_stale_statistics);
    g_test_add_func("/legacy/config", test_config);
    g_test_add_func("/legacy/folder-without-log", test_folder_without_log);
    g_test_add_func("/legacy/cflog", test_cflog);
    return g_test_run();
}
