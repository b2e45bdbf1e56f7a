/* folder_test.c: run folders: whole, growing, killed, newer than we are, and from a stranger. */
#include <stdio.h>
#include <unistd.h>

#include "logparse/read/open.h"
#include "tests/viewer/logs.h"

static void test_contents(void)
{
    const Run *run = must_open(write_run_folder("a:150 b:100 a:50", 100,
                                                "\"config\": {\"l2.size\": 4096, \"x\": \"gto\"}"));
    g_assert_cmpint(run->kind, ==, RUN_WARPSIM);
    g_assert_cmpstr(run->command, ==, "./a small");
    g_assert_cmpstr(g_hash_table_lookup(run->config, "l2.size"), ==, "4096");
    g_assert_cmpuint(run->copies->len, ==, 3);
    g_assert_cmpfloat(run_sample(run, 2)->start, ==, 2150);
    g_assert_cmpuint(((Launch *)run->launches->pdata[1])->first_sample, ==, 2);
    g_assert_cmpuint(((Launch *)run->launches->pdata[1])->end_sample, ==, 3);

    const Kernel *a = run_kernel(run, "a");
    g_assert_cmpfloat(a->cycles, ==, 200);
    g_assert_cmpfloat(counters_get(a->counters, "warp_instructions"), ==, 400);
    g_assert_cmpfloat(counters_get(a->counters, "occupancy_pct"), ==, (150 * 15 + 50 * 5) / 200.0);

    assert_series(run, "warp_instructions", FORM_DEFAULT, "0: 1 1 1 1; 1: 1 1 1 1");
    assert_series(run, "stall_memory", FORM_PER_SAMPLE, "100 50 100 50");
    assert_series(run, "dram_bank_accesses[1.0]", FORM_PER_SAMPLE, "3 3 3 3");
    assert_series(run, "globalcyclecount", FORM_WRITTEN, "100 150 250 300");
}

/* The three kernels each move 320 by 320 floats, and the tiled one's loads take 32 passes. */
static void test_format_1(void)
{
    g_autoptr(Opened) opened = opened_new("tests/data/format1-transpose");
    const Run *run = opened->run;
    g_assert_cmpstr(warnings_of(run), ==, "");
    g_assert_cmpuint(run->samples->len, ==, 28);
    g_assert_cmpuint(run->copies->len, ==, 4);
    g_assert_cmpfloat(run_kernel(run, "transpose_tiled")->cycles, ==, 35839);
    g_assert_cmpfloat(counters_get(run->totals, "l1_load_sectors"), ==, 3 * 320 * 320 / 8.0);

    const double conflicts = 31 * 320 * 320 / 32.0;
    const Series *so_far = must_compute(run, "sum(shared_bank_conflicts)", FORM_TOTAL);
    g_assert_cmpfloat(series_value(so_far, 0, 27), ==, conflicts);
    g_autoptr(LineTable) lines = line_table_new(opened->profile, &(LineQuery){0});
    g_assert_cmpfloat(value_at(lines, "/src/transpose.cu", 19, "shared_bank_conflicts"), ==,
                      conflicts);
    assert_contains(profile_line_text(opened->profile, (Place){"/src/transpose.cu", 19}),
                    "tile[tx][ty + r]");

    const Outcome *tiled = run_command(WARPSCOPE, "lines", run->path, "--launch", "1", NULL);
    assert_status(tiled, 0);
    assert_contains(tiled->out, "99,200");
}

static void test_log_without_folder(void)
{
    g_autofree char *log =
        g_build_filename(write_run_folder("a:50 b:150", 100, NULL), "intervals.log.gz", NULL);
    g_assert_nonnull(run_kernel(must_open(log), "b"));
    const char *alone = scratch_path("alone.gz");
    g_assert_cmpint(rename(log, alone), ==, 0);
    const Run *run = must_open(alone);
    g_assert_cmpint(run->kind, ==, RUN_WARPSIM);
    g_assert_cmpuint(run->launches->len, ==, 2);
    g_assert_cmpfloat(((Launch *)run->launches->pdata[1])->start_cycle, ==, 2050);
    assert_series(run, "gpu_ipc", FORM_DEFAULT, "2 2 2");
}

static void test_following(void)
{
    const char *folder = scratch_path("live");
    write_in_folder(folder, "run.json", "{\"format\": 1, \"status\": \"running\"}   ");
    Run *run = must_open(folder);
    g_assert_cmpint(run->status, ==, RUN_RUNNING);

    const char *log = write_in_folder(folder, "intervals.log.gz", "");
    const GByteArray *member = gzip_member("CFLog00: 0 0\nsample_cycles: 5\ncycle: 25\n");
    append_member(log, "CFLog00: 0 0\nsample_cycles: 10\ncycle: 20\n");
    append_bytes(log, member->data, member->len / 2);
    g_assert_true(run_refresh(run, NULL));
    g_assert_cmpuint(run->samples->len, ==, 1);
    g_assert_cmpstr(warnings_of(run), ==, "");

    const Outcome *killed = run_command(WARPSCOPE, "info", folder, NULL);
    assert_status(killed, 0);
    assert_contains(killed->out, "incomplete: it is still running, or was killed");

    append_bytes(log, member->data + member->len / 2, member->len - member->len / 2);
    write_in_folder(
        folder, "run.json",
        "{\"format\": 1, \"status\": \"failed\", \"error\": \"disk full\", \"launches\": "
        "[{\"kernel\": \"k\", \"start_cycle\": 10, \"cycles\": 15}]}");
    g_assert_true(run_refresh(run, NULL));
    g_assert_cmpuint(((Launch *)run->launches->pdata[0])->end_sample, ==, 2);
    g_assert_cmpstr(run->failure, ==, "disk full");
}

static void test_lost_files(void)
{
    const char *whole = write_run_folder("a:150 b:100", 100, NULL);
    g_assert_cmpstr(warnings_of(must_open(whole)), ==, "");
    const char *two_samples =
        "zcat intervals.log.gz | head -n 18 | gzip > a; mv a intervals.log.gz";
    assert_contains(warnings_of(must_open(altered_copy(whole, two_samples))),
                    "it ends at cycle 1150, and the last launch at 2250");
    assert_contains(warnings_of(must_open(altered_copy(whole, ": > intervals.log.gz"))),
                    "it ends at cycle 0");
    assert_contains(warnings_of(must_open(altered_copy(whole, "rm run.json"))),
                    "the run may be incomplete");
    assert_contains(open_error(altered_copy(whole, "rm *")), "the folder has no files");
}

static const char *manifest_error(const char *text)
{
    const char *folder = scratch_path("run");
    write_in_folder(folder, "run.json", text);
    return open_error(folder);
}

static void test_bad_manifests(void)
{
    assert_contains(manifest_error("{\"format\": 2}"), "has format 2, from a newer warpsim");
    assert_contains(manifest_error("{\"format\": 1,\n\"status\": "), "run.json:2: ");
    assert_contains(manifest_error("[]"), "no \"format\" number");

    const Run *run = must_open(write_run_folder(
        "a:100", 100,
        "\"gpu\": 3, \"config\": [1], \"counters\": [7], \"launches\": [null, {\"cycles\": -5}], "
        "\"metrics\": [{\"tag\": \"dram_bank_accesses\", \"shape\": \"grid\", \"columns\": 0}, "
        "{\"tag\": \"stall_cycles\", \"shape\": \"cube\"}, {\"shape\": \"scalar\"}]"));
    g_assert_cmpuint(run->launches->len, ==, 2);
    assert_series(run, "dram_bank_accesses", FORM_WRITTEN, "0: 1; 1: 2; 2: 3; 3: 4");
    assert_series(run, "stall_cycles", FORM_WRITTEN, "0: 100; 1: 1");
}

static void test_nothing_outside(void)
{
    const char *secret = scratch_file("secret.cu", "secret");
    g_autofree char *sources = g_strdup_printf(
        "\"sources\": {\"good\": \"a.cu\", \"up\": \"../../../../../..%s\", \"whole\": \"%s\", "
        "\"link\": \"link.cu\"}",
        secret, secret);
    const char *folder = write_run_folder("a:100", 100, sources);
    const char *good = write_in_folder(folder, "a.cu", "");
    static const char *const links[] = {"link.cu", "program.ptx", "lines.csv"};
    for (size_t i = 0; i < G_N_ELEMENTS(links); i++) {
        g_autofree char *link = g_build_filename(folder, links[i], NULL);
        g_assert_cmpint(symlink(secret, link), ==, 0);
    }
    const Run *run = must_open(folder);
    g_assert_cmpstr(run_source_path(run, "good"), ==, good);
    g_assert_cmpuint(g_hash_table_size(run->files.sources), ==, 1);
    g_assert_cmpuint(run->files.ptx->len, ==, 0);
    g_assert_null(run->files.lines);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
    g_test_add_func("/folder/contents", test_contents);
    g_test_add_func("/folder/format-1", test_format_1);
    g_test_add_func("/folder/log-without-folder", test_log_without_folder);
    g_test_add_func("/folder/following", test_following);
    g_test_add_func("/folder/lost-files", test_lost_files);
    g_test_add_func("/folder/bad-manifests", test_bad_manifests);
    g_test_add_func("/folder/nothing-outside", test_nothing_outside);
    return g_test_run();
}
