/* When launches and copies run, whose counters are whose, and which launches are timed. */
#include "tests/programs/run.h"

static int64_t start_of(const json_t *work)
{
    return number_of(work, "start_cycle");
}

static int64_t end_of(const json_t *work)
{
    return start_of(work) + number_of(work, "cycles");
}

static int64_t overlap(const json_t *one, const json_t *other)
{
    return MIN(end_of(one), end_of(other)) - MAX(start_of(one), start_of(other));
}

/* Whether lines.csv lists the marked source line under the kernel. */
static bool has_line(const Run *run, const char *kernel, const char *mark)
{
    g_autofree char *table = NULL;
    g_assert_true(g_file_get_contents(formatted("%s/lines.csv", run->folder), &table, NULL, NULL));
    return g_regex_match_simple(
        formatted("^%s,[0-9]+,[^,]*scenes.cu,%u,", kernel, scene_line(mark)), table,
        G_REGEX_MULTILINE, 0);
}

static void test_launch_order(void)
{
    Run run = simulate(SCENES, "overlap_after_event", NULL);
    g_assert_cmpstr(text_of(launch_at(run.manifest, 0), "kernel"), ==, "crunch");
    g_assert_cmpstr(text_of(launch_at(run.manifest, 1), "kernel"), ==, "chase");
}

static void test_kernels_overlap(void)
{
    Run together = simulate(SCENES, "overlap", NULL), in_turn = simulate(SCENES, "in_turn", NULL);
    const json_t *crunch = launch_at(together.manifest, 0),
                 *chase = launch_at(together.manifest, 1);
    g_assert_cmpstr(text_of(chase, "kernel"), ==, "chase");
    g_assert_cmpint(number_of(crunch, "stream"), ==, 1);
    g_assert_cmpint(number_of(chase, "stream"), ==, 2);
    g_assert_cmpint(overlap(crunch, chase), >, 10000);
    g_assert_cmpint(overlap(launch_at(in_turn.manifest, 0), launch_at(in_turn.manifest, 1)), <=, 0);
    g_assert_cmpint(MAX(end_of(crunch), end_of(chase)), <,
                    end_of(launch_at(in_turn.manifest, 1)) - 10000);
    assert_counters_add_up(&together);

    /* Each launch has the work that it does alone. */
    for (size_t i = 0; i < 2; i++) {
        const json_t *beside = launch_at(together.manifest, i),
                     *alone = launch_at(in_turn.manifest, i);
        g_assert_cmpint(number_of(beside, "warp_instructions"), ==,
                        number_of(alone, "warp_instructions"));
        g_assert_cmpint(number_of(beside, "dram_read_bytes"), ==,
                        number_of(alone, "dram_read_bytes"));
    }
    g_assert_cmpint(number_of(crunch, "l1_load_requests"), ==, 0);
    g_assert_cmpint(number_of(crunch, "l1_load_misses"), ==, 0);
    g_assert_cmpint(number_of(crunch, "l1_store_sectors"), ==, 8 * 128 * 4 / 32);
    g_assert_cmpint(number_of(chase, "l1_load_requests"), ==, 4 * 40);
    g_assert_cmpint(number_of(chase, "l1_load_sectors"), ==, 4 * 40 * 4);
    g_assert_true(has_line(&together, "crunch", "crunch") && has_line(&together, "chase", "chase"));
    g_assert_false(has_line(&together, "crunch", "chase") ||
                   has_line(&together, "chase", "crunch"));
}

static void test_copies_overlap(void)
{
    Run run = simulate(SCENES, "copy_beside_kernel", NULL);
    const json_t *copies = json_object_get(run.manifest, "copies");
    const json_t *in = json_array_get(copies, 0), *out = json_array_get(copies, 1);
    g_assert_cmpstr(text_of(in, "kind"), ==, "host_to_device");
    g_assert_cmpstr(text_of(out, "kind"), ==, "device_to_host");
    /* A MiB takes 16 microseconds at PCIe 5's 64 GB/s, which are over 30,000 cycles. */
    g_assert_cmpint(overlap(in, out), >, 30000);
    g_assert_cmpint(overlap(in, launch_at(run.manifest, 0)), >, 30000);
}

static void test_priorities(void)
{
    Run run = simulate("--set", "sm.count=2", SCENES, "priorities", NULL);
    assert_status(run.outcome, 0);
    g_assert_cmpint(end_of(launch_at(run.manifest, 1)), <, end_of(launch_at(run.manifest, 0)));
}

static void test_elapsed_time_is_simulated(void)
{
    Run run = simulate(SCENES, "elapsed", NULL);
    g_assert_cmpfloat_with_epsilon(g_ascii_strtod(run.outcome->out, NULL),
                                   number_of(launch_at(run.manifest, 0), "duration_ns"), 2);
}

static void test_host_waits_without_calling(void)
{
    g_assert_cmpstr(simulate(SCENES, "host_spins", NULL).outcome->out, ==, "cudaSuccess\n");
}

/* The launches are crunch and chase by turns; `expected` has a T for each that is timed. */
static void check_timed(const char *rule, const char *other_rule, const char *expected)
{
    Run run =
        simulate("--time-only", rule, "--time-only", other_rule, SCENES, "alternate", "3", NULL);
    char seen[7] = "";
    for (size_t i = 0; i < 6; i++) {
        const json_t *launch = launch_at(run.manifest, i);
        seen[i] = json_is_true(json_object_get(launch, "timed")) ? 'T' : '-';
        g_assert_cmpint(number_of(launch, "cycles") > 0, ==, seen[i] == 'T');
        g_assert_cmpint(number_of(launch, "warp_instructions"), ==,
                        number_of(launch_at(run.manifest, i % 2), "warp_instructions"));
    }
    g_assert_cmpstr(seen, ==, expected);
    assert_opens_as(run.folder, "complete");
}

static void test_time_only(void)
{
    check_timed("chase", "chase", "-T-T-T");
    check_timed("cr*", "5", "T-T-TT");
    check_timed("1-2", "4-", "-TT-TT");
    check_timed("chase@1", "c*h@2-", "---TT-");
    assert_contains(simulate("--time-only", "chse", SCENES, "alternate", NULL).outcome->err,
                    "--time-only chse chose no launch");
    Run bad = simulate("--time-only", "7-3", SCENES, "alternate", NULL);
    assert_status(bad.outcome, 2);
    assert_contains(bad.outcome->err, "--time-only 7-3: expected");
}

static void test_memory_is_flat(void)
{
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    g_test_skip("a sanitizer holds on to freed memory");
#else
    Run run = simulate("--set", "sm.count=2", SCENES, "growth", "10000", NULL);
    assert_contains(run.outcome->out, " KiB\ncudaSuccess");
    g_assert_cmpuint(launch_count(run.manifest), ==, 10000);
    /* The writer's queue can fill later than that; a leak of 500 bytes a launch would be more. */
    g_assert_cmpint(g_ascii_strtoll(run.outcome->out, NULL, 10), <, 4096);
#endif
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/streams/kernels-overlap", test_kernels_overlap);
    g_test_add_func("/streams/launch-order", test_launch_order);
    g_test_add_func("/streams/copies-overlap", test_copies_overlap);
    g_test_add_func("/streams/priorities", test_priorities);
    g_test_add_func("/streams/elapsed-time-is-simulated", test_elapsed_time_is_simulated);
    g_test_add_func("/streams/host-waits-without-calling", test_host_waits_without_calling);
    g_test_add_func("/launches/time-only", test_time_only);
    g_test_add_func("/launches/memory-is-flat", test_memory_is_flat);
    return g_test_run();
}
