/* file_test.c: what a sweep file means, however it is written; and what is said of a wrong one. */
#include "sim/sweep/sst_stats.h"
#include "tests/sweep/lab.h"

#define SUITE "[suite s]\nrun = job a\n"

static const char *listing(const char *text)
{
    lab_write("study.sweep", text);
    const Outcome *listed = lab_sweep("--dry-run");
    assert_status(listed, 0);
    return listed->out;
}

static void test_product(void)
{
    lab_enter("");
    lab_write("taped.zst", "");
    g_assert_cmpstr(listing(SUITE), ==, "to run   job a on h100\n1 of 1 to run\n");
    g_assert_cmpstr(listing("gpus = v100, a100\n[grid]\nsm.count = 2, 4, 2\n"
                            "[grid]\nl1.replacement = fifo\n" SUITE),
                    ==,
                    "to run   job a on v100, sm.count=2, l1.replacement=lru\n"
                    "to run   job a on v100, sm.count=4, l1.replacement=lru\n"
                    "to run   job a on v100, sm.count=80, l1.replacement=fifo\n"
                    "to run   job a on a100, sm.count=2, l1.replacement=lru\n"
                    "to run   job a on a100, sm.count=4, l1.replacement=lru\n"
                    "to run   job a on a100, sm.count=108, l1.replacement=fifo\n"
                    "6 of 6 to run\n");
    g_assert_cmpstr(listing("sst = none, default\n[grid]\nsst.delay = 1, 2\n" SUITE
                            "replay tape = taped.zst\n"),
                    ==,
                    "to run   job a on h100\n"
                    "to run   tape on h100\n"
                    "to run   tape on h100, sst=default, sst.delay=1\n"
                    "to run   tape on h100, sst=default, sst.delay=2\n"
                    "4 of 4 to run\n");
    assert_contains(listing("[grid]\ngpu.product = 'A, #1', B#2 # two\n"
                            "[suite s]\nrun = job \"it's\" a\\ b '' # \"\n"),
                    "job 'it'\\''s' 'a b' '' on h100, gpu.product=A, #1\n");
    g_assert_false(g_file_test("study.results", G_FILE_TEST_EXISTS));
}

static void test_doubts(void)
{
    lab_enter("[grid]\nl2.size = 25600, 50 MiB\ndram.clock = 440,880\n" SUITE);
    const Outcome *listed = lab_sweep("--dry-run");
    assert_contains(listed->out, "l2.size=25600, dram.clock=880\n");
    assert_contains(listed->err, "study.sweep:2: l2.size: a value without a unit is in KiB");
    assert_contains(listed->err, "study.sweep:3: dram.clock: 440,880 is read as a list");
    lab_write("study.sweep", "[grid]\nsm.count = 2,4,8\ndram.clock = 440, 880 MHz\n" SUITE);
    g_assert_cmpstr(lab_sweep("--dry-run")->err, ==, "");
}

static const char *table_of(const char *text, const char *filter)
{
    lab_write("written", text);
    g_autofree char *command = g_strdup_printf("%s <written >study.sweep", filter);
    assert_status(run_command("sh", "-c", command, NULL), 0);
    assert_status(lab_sweep("--collect"), 1);
    return lab_read("study.results/results.csv");
}

/* The table has each run's folder, whose name depends on everything that the file says of it. */
static void test_forms(void)
{
    static const char plain[] = "format = 1\ngpus = v100\nflush_caches = yes\n[grid]\n"
                                "l2.size = 3 MiB, 6 MiB\n[suite é]\nrun = job a 'b c'\n";
    static const char *const forms[] = {
        "\xef\xbb\xbf"
        "format = 1\r\ngpus = v100\r\nflush_caches = yes\r\n[grid]\r\n"
        "l2.size = 3 MiB, 6 MiB\r\n[suite é]\r\nrun = job a 'b c'\r\n",
        "\n\n  # Caches\n\tgpus\t=\tv100\t\nflush-caches=true\n\n [ grid ] # sizes\n"
        "l2.size=3072,6144\n\n[suite\té]\n\trun\t= job\ta  \"b c\"",
        "# Latin-1 in a comment: \xe9\ngpus\u00a0= v100\nflush_caches = on\n[grid]\n"
        "l2.size = 3\u00a0MiB, 6 MiB\n[suite é]\nrun = job\u00a0a 'b c'\n",
        "FORMAT = 1\nGPUs = V100\nFlush_Caches = YES\n[GRID]\nL2.Size = 3 mib, 6 MIB\n[Suite é]\n"
        "RUN = job a 'b c'\n",
        "format = '1'\ngpus = \"v100\"\nflush_caches = \"yes\"\ntime_limit = \"none\"\n[grid]\n"
        "l2.size = \"3 MiB\", '6 MiB'\n[suite é]\nrun = job a 'b c'\n",
    };
    lab_enter("");
    const char *expected = table_of(plain, "cat");
    g_assert_cmpstr(lab_column("l2.size"), ==, "3072 6144");
    g_assert_cmpstr(table_of(plain, "gzip"), ==, expected);
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++)
        g_assert_cmpstr(table_of(forms[i], "cat"), ==, expected);
}

static void assert_refused(const char *text, const char *message)
{
    lab_write("study.sweep", text);
    const Outcome *refused = lab_sweep("");
    assert_status(refused, 2);
    assert_contains(refused->err, message);
    g_assert_false(g_file_test("study.results", G_FILE_TEST_EXISTS));
}

static void test_errors(void)
{
    static const char *const cases[][2] = {
        {"", "study.sweep: there is nothing to run"},
        {"format = 2\nnovelty = 1\n", "study.sweep:1: format = 2: the file is for a newer warpsim"},
        {"\ngpu = h100\n", "study.sweep:2: there is no setting gpu; did you mean gpus?"},
        {"l2.size = 1\n",
         "study.sweep:1: l2.size is an option of the GPU, so it belongs in a [grid]"},
        {"gpus = h100\nGPUS = a100\n", "study.sweep:2: gpus is already set, on line 1"},
        {"gpus = h100,\n", "study.sweep:1: gpus = h100,: a value is empty"},
        {"gpus = h101\n" SUITE, "study.sweep:1: h101 is neither a file nor a known GPU"},
        {"time_limit = 5 parsecs\n", "study.sweep:1: time_limit = 5 parsecs: expected a time"},
        {"threads = 0\n", "study.sweep:1: threads = 0: expected a whole number from 1 to 1024"},
        {"prune = maybe\n", "study.sweep:1: prune = maybe: expected yes or no"},
        {"run = job\n", "study.sweep:1: run belongs in a [suite NAME] section"},
        {SUITE "gpus = a100\n", "study.sweep:3: gpus belongs above the first section"},
        {"[grid]\nl2.size = 256, 512, 1024 MiB\n", "study.sweep:2: l2.size: 256 has no unit"},
        {"[grid]\ngpu.clock = 1 GHz, 2\n", "2 has no unit, so it would be in MHz, unlike 1 GHz"},
        {"[grid]\ndram.clock = 500, 1,500\n", "1,500 may be one number or several"},
        {"[grid]\ndram.clock = 1,000\n", "1,000 may be one number or several"},
        {"[grid]\ngpu.clock = 1,5 GHz,2 GHz\n", "1,5 GHz may be one number or several"},
        {"[grid]\nhost.bandwidth = 48 Gb/s\n" SUITE,
         "48 Gb/s may be bits or bytes; give it in bytes, as GB/s"},
        {"[grids]\n", "study.sweep:1: expected [suite NAME], [grid] or [slurm], not [grids]"},
        {"[suite]\n", "study.sweep:1: a suite needs a name"},
        {"[suite s]\n", "study.sweep:1: the suite s has no `run =` or `replay =` line"},
        {SUITE "[suite S]\n", "study.sweep:3: there is already a suite S, at study.sweep:1"},
        {SUITE "./job b\n", "study.sweep:3: expected run = PROGRAM [ARG]..., not \"./job b\""},
        {SUITE "run = ./job a\n", "study.sweep:3: line 2 has the same name, job, and the same"},
        {SUITE "run = job 'b\n", "study.sweep:3: a quote is not closed"},
        {SUITE "run = job <in\n", "study.sweep:3: no shell reads a command, so < has no meaning"},
        {SUITE "run = job \xe9\n", "study.sweep:3: this is not UTF-8 text"},
        {SUITE "run = ./absent\n", "study.sweep:3: there is no program /"},
        {SUITE "run = study.sweep\n", "/study.sweep is not executable"},
        {SUITE "replay = .\n", "it holds no recording"},
        {SUITE "folder = absent\n", "study.sweep:3: ./absent: there is no such folder"},
        {SUITE "inputs = absent\n", "/absent: No such file or directory"},
        {SUITE "inputs = /dev/zero\n", "study.sweep:3: /dev/zero: it is not a file"},
        {"[grid]\nl2.sise = 1\n" SUITE, "study.sweep:2: there is no option l2.sise; did you mean"},
        {"[grid]\nsm.count = 8, 0\n" SUITE, "study.sweep:2: sm.count = 0 is outside its range"},
        {"[grid]\nsm.scheduler = gto, best\n" SUITE, "study.sweep:2: sm.scheduler = best is not"},
        {"[grid]\ndram.channels = 7\n" SUITE, "study.sweep:2: with h100, dram.channels=7: "},
        {"[grid]\nsst.delay = 1\n" SUITE, "study.sweep:2: sst.delay is a parameter of an SST"},
        {"sst = default\n" SUITE, "study.sweep:3: only a recording can run under SST"},
        {"[slurm]\narray = 1-5\n", "study.sweep:2: warpsim sets sbatch's --array itself"},
    };
    lab_enter("");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_refused(cases[i][0], cases[i][1]);
}

static void test_limits(void)
{
#define TEN " = 1, 2, 3, 4, 5, 6, 7, 8, 9, 10\n"
    lab_enter("");
    assert_refused("[grid]\nalu.latency" TEN "fp32.latency" TEN "fp64.latency" TEN "sfu.latency" TEN
                   "l1.latency" TEN "l2.latency" TEN SUITE,
                   "make 1000000 machines, and the limit is 100000 runs");
    g_autoptr(GString) many = g_string_new("[grid]\nalu.latency" TEN "l1.latency" TEN SUITE);
    for (unsigned i = 0; i < 1000; i++)
        g_string_append_printf(many, "run = job %u\n", i);
    assert_refused(many->str, "it asks for 100100 runs, and the limit is 100000");
    g_autofree char *long_line = g_strnfill(70000, 'x'), *long_file = g_strnfill(2 << 20, '\n');
    assert_refused(long_line, "study.sweep:1: the line is longer than the limit of 65536 bytes");
    assert_refused(long_file, "1 MiB");
}

static void test_sst_statistics(void)
{
    const char *path =
        scratch_file("sst_stats.txt",
                     " l2_0.CacheHits : Accumulator : SimTime = 5; Sum.u64 = 1; Count.u64 = 1; \n"
                     " l2_0.CacheHits : Accumulator : SimTime = 9; Sum.u64 = 7; Count.u64 = 6; \n"
                     " l2_11.CacheHits : Accumulator : Sum.u64 = 30; Count.u64 = 3; \n"
                     "Simulation is complete\n"
                     " l1.CacheHits : Accumulator : Sum.u64 = 2; \n"
                     " memory3:backend.rate : Accumulator : Sum.f64 = 0.5; \n");
    g_autofree char *folder = g_path_get_dirname(path);
    g_autoptr(json_t) stats = sst_stats_read(folder, NULL);
    g_assert_cmpuint(json_object_size(stats), ==, 4);
    g_assert_cmpint(lab_integer(stats, "l2_0.CacheHits/Count.u64"), ==, 6);
    g_autoptr(json_t) sums = sst_stats_sum(stats);
    g_autofree char *text = json_dumps(sums, 0);
    g_assert_cmpstr(text, ==,
                    "{\"l2.CacheHits\": 37, \"l1.CacheHits\": 2, \"memory:backend.rate\": 0.5}");
}

static void test_sst_is_missing(void)
{
    lab_enter("sst = default\n[suite s]\nreplay = taped.zst\n");
    lab_write("taped.zst", "");
    const Outcome *refused =
        run_command("env", "PATH=/nonexistent", lab_warpsim(), "sweep", "study.sweep", NULL);
    assert_status(refused, 2);
    assert_contains(refused->err, "study.sweep:1: a run under SST needs its program, sst, on PATH");
}

static void test_sample(void)
{
    const Outcome *listed = run_command(WARPSIM, "sweep", "-n", "-o", scratch_path("results"),
                                        "samples/caches.sweep", NULL);
    assert_status(listed, 0);
    assert_contains(listed->out, "\n24 of 24 to run\n");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/sweep-file/product", test_product);
    g_test_add_func("/sweep-file/forms", test_forms);
    g_test_add_func("/sweep-file/errors", test_errors);
    g_test_add_func("/sweep-file/limits", test_limits);
    g_test_add_func("/sweep-file/sst-statistics", test_sst_statistics);
    g_test_add_func("/sweep-file/sst-missing", test_sst_is_missing);
    g_test_add_func("/sweep-file/sample", test_sample);
    g_test_add_func("/file/doubts", test_doubts);
    return g_test_run();
}
