/* real_test.c: SST itself, with balar and memHierarchy. Without `sst` on PATH, most are skipped. */
#include "tests/sst/place.h"

#define FOR_SST "-SST_mode 1 -gpgpu_cache:dl1 none"

enum { RESULT_BYTES = 4096, SECTORS = RESULT_BYTES / 32, FAST_NS = 50, SLOW_NS = 5050 };

/* What the slower memory adds to each trip there, at 1200 MHz. */
enum { ADDED_CYCLES = (SLOW_NS - FAST_NS) * 6 / 5 };

static bool has_sst(void)
{
    g_autofree char *sst = g_find_program_in_path("sst");
    if (!sst)
        g_test_skip("SST is not installed");
    return sst;
}

/* Makes `recorded` in a new place. `argument` is the program's, or NULL. */
static const char *record(const char *options, const char *argument)
{
    const char *place = place_new(options);
    assert_status(run_command(WARPSIM, "run", "--record", "--functional", "-o",
                              place_path(place, "recorded"), guest_program(), argument, NULL),
                  0);
    return place;
}

/* The sum of every statistic whose name ends so. */
static uint64_t statistic(const char *folder, const char *ending)
{
    const char *text = place_read(folder, "sst_stats.txt");
    g_autofree char *name = g_strconcat(ending, " : ", NULL);
    assert_contains(text, name);
    uint64_t sum = 0;
    for (const char *at = text; (at = strstr(at, name)); at++)
        sum += g_ascii_strtoull(strstr(at, "Sum.u64 = ") + strlen("Sum.u64 = "), NULL, 10);
    return sum;
}

/* ---- balar's trace CPU makes the calls ---- */

static const Outcome *run_trace(const char *place, unsigned latency_ns, const char *early)
{
    assert_status(run_command(WARPSIM, "trace", place_path(place, "recorded"), "-o",
                              place_path(place, "trace"), NULL),
                  0);
    g_autofree char *path = g_strconcat("LD_LIBRARY_PATH=", absolute(BUILD_DIR "/lib/warpsim/sst"),
                                        ":", g_getenv("LD_LIBRARY_PATH"), NULL);
    g_autofree char *mode = g_strconcat("WARPSIM_BALAR_TRACE=", early, NULL);
    g_autofree char *latency = g_strdup_printf("%uns", latency_ns);
    return run_command("env", "-C", place, path, mode, "sst", absolute("tests/sst/trace_cpu.py"),
                       "--", "trace/cuda_calls.trace", guest_program(), latency, NULL);
}

static uint64_t traced_cycles(const char *argument, size_t launches, unsigned latency_ns)
{
    const char *place = record(FOR_SST, argument);
    assert_status(run_trace(place, latency_ns, "1"), 0);
    g_assert_cmpuint(statistic(place, "cpu.total_memD2H_bytes"), ==, RESULT_BYTES);
    g_assert_cmpuint(statistic(place, "cpu.correct_memD2H_bytes"), ==, RESULT_BYTES);
    json_t *run = place_run(place, "guest.run");
    g_assert_cmpstr(run_text(run, "status"), ==, "complete");
    g_assert_cmpuint(launch_count(run), ==, launches);
    uint64_t cycles = 0;
    for (size_t i = 0; i < launches; i++)
        cycles += launch_figure(run, i, "cycles");
    g_test_message("%zu launches, %u ns: %" G_GUINT64_FORMAT " cycles", launches, latency_ns,
                   cycles);
    return cycles;
}

static void test_vector_addition(void)
{
    if (has_sst())
        g_assert_cmpuint(traced_cycles("add", 1, SLOW_NS), >,
                         traced_cycles("add", 1, FAST_NS) + ADDED_CYCLES);
}

static void test_several_kernels(void)
{
    if (has_sst())
        g_assert_cmpuint(traced_cycles(NULL, 3, SLOW_NS), >,
                         traced_cycles(NULL, 3, FAST_NS) + ADDED_CYCLES);
}

/* balar refuses the copy behind the kernel, and the CPU goes on to its end. */
static void test_dropped_calls_are_noticed(void)
{
    if (!has_sst())
        return;
    const Outcome *outcome = run_trace(record(FOR_SST, "add"), SLOW_NS, "0");
    assert_status(outcome, 1);
    assert_contains(outcome->err, "set WARPSIM_BALAR_TRACE=1");
}

/* ---- warpsim replay --sst ---- */

static const Outcome *replay(const char *place, const char *system, const char *parameter)
{
    return run_command(WARPSIM, "replay", "--gpu", place_path(place, "gpgpusim.config"), "--sst",
                       system, "--sst-set", parameter, "--overwrite", "-o",
                       place_path(place, "replayed"), place_path(place, "recorded"), NULL);
}

static uint64_t replayed_cycles(const char *place, unsigned latency_ns)
{
    g_autofree char *parameter = g_strdup_printf("memory_latency=%u", latency_ns);
    const Outcome *outcome = replay(place, "default", parameter);
    assert_status(outcome, 0);
    assert_contains(outcome->err, "results match the record");
    const char *folder = place_path(place, "replayed");
    g_autofree char *kept = g_strdup_printf("\"memory_latency\": \"%u\"", latency_ns);
    assert_contains(run_command("cat", place_path(folder, "sst_options.json"), NULL)->out, kept);
    g_assert_cmpuint(statistic(folder, "requests_received_GetS"), ==, 2 * SECTORS);
    g_assert_cmpuint(statistic(folder, "requests_received_GetX"), ==, SECTORS);
    json_t *run = place_run(place, "replayed");
    g_assert_cmpuint(launch_count(run), ==, 3);
    return launch_figure(run, 0, "cycles");
}

static void test_replay(void)
{
    if (!has_sst())
        return;
    const char *place = record("", NULL);
    uint64_t fast = replayed_cycles(place, FAST_NS);
    g_assert_cmpuint(replayed_cycles(place, FAST_NS), ==, fast);
    g_assert_cmpuint(replayed_cycles(place, SLOW_NS), >, fast + ADDED_CYCLES);
}

static void test_sst_fails(void)
{
    if (!has_sst())
        return;
    const char *place = record("", "add");
    const Outcome *outcome = replay(place, "default", "speed=3");
    assert_status(outcome, 2);
    assert_contains(outcome->err, "unrecognized arguments: --speed=3");

    g_autofree char *script =
        g_strdup_printf("exec(open('%s').read())\nsst.setProgramOption('stop-at', '9us')\n",
                        absolute("sim/sst/system.py"));
    outcome = replay(place, scratch_file("short.py", script), "memory_latency=50000");
    assert_status(outcome, 1);
    assert_contains(run_text(place_run(place, "replayed"), "error"), "SST ended before the GPU");
}

static void test_mistakes(void)
{
    const char *place = record("", "add");
    const Outcome *outcome = replay(place, "absent.py", "a=1");
    assert_status(outcome, 2);
    assert_contains(outcome->err, "absent.py: No such file");
    outcome = replay(place, "default", "latency");
    assert_status(outcome, 2);
    assert_contains(outcome->err, "--sst-set: expected KEY=VALUE");
    outcome = run_command("env", "PATH=/nowhere", WARPSIM, "replay", "--sst", "default", "-o",
                          place_path(place, "replayed"), place_path(place, "recorded"), NULL);
    assert_status(outcome, 2);
    assert_contains(outcome->err, "--sst needs SST's program, sst, on PATH");
    g_assert_false(g_file_test(place_path(place, "replayed"), G_FILE_TEST_EXISTS));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/sst/vector-addition", test_vector_addition);
    g_test_add_func("/sst/several-kernels", test_several_kernels);
    g_test_add_func("/sst/dropped-calls-are-noticed", test_dropped_calls_are_noticed);
    g_test_add_func("/sst/replay", test_replay);
    g_test_add_func("/sst/sst-fails", test_sst_fails);
    g_test_add_func("/sst/mistakes", test_mistakes);
    return g_test_run();
}
