/* Programs print what they print on a real H100, and the workloads' own checks pass. */
#include "tests/programs/run.h"
#include "tests/support/hardware.h"

#include <glob.h>

enum { EXIT_SKIP = 77 };

static void test_conformance(const void *stem)
{
    for (int way = 0; way < 4; way++) {
        const char *program =
            formatted(CUDA_DIR "%s.%s", (char *)stem, way & 1 ? "shared" : "static");
        Run run = simulate(way & 2 ? "--functional" : "--", program, NULL);
        if (run.outcome->status == EXIT_SKIP) {
            g_test_skip("its library is not installed");
            return;
        }
        assert_status(run.outcome, 0);
        assert_matches_hardware(formatted("%s.expected", (char *)stem), run.outcome->out);
    }
}

/* compute-sanitizer too finds races in cooperative groups' scan. api_launch makes bad accesses. */
static void test_conformance_checked(const void *stem)
{
    static const char *const faulty[] = {"cooperative_groups", "api_launch", NULL};
    Run run = simulate("--check", formatted(CUDA_DIR "%s.shared", (char *)stem), NULL);
    if (run.outcome->status == EXIT_SKIP) {
        g_test_skip("its library is not installed");
        return;
    }
    assert_status(run.outcome, g_strv_contains(faulty, strrchr(stem, '/') + 1));
    assert_matches_hardware(formatted("%s.expected", (char *)stem), run.outcome->out);
}

static void test_workload(const void *stem)
{
    const char *program = formatted(CUDA_DIR "%s", (char *)stem);
    const char *verdict = formatted("PASS %s\n", strrchr(stem, '/') + 1);
    Run timed = simulate(program, "small", NULL);
    assert_status(timed.outcome, 0);
    g_assert_cmpstr(timed.outcome->out, ==, verdict);
    g_assert_cmpstr(text_of(timed.manifest, "status"), ==, "complete");
    assert_counters_add_up(&timed);

    Run functional = simulate("--functional", program, "small", NULL);
    g_assert_cmpstr(functional.outcome->out, ==, verdict);
    g_assert_cmpuint(launch_count(functional.manifest), ==, launch_count(timed.manifest));

    assert_status(simulate("--check", program, "small", NULL).outcome, 0);
}

/* Clusters make SMs send to each other, which must not depend on the host's threads. */
static void test_hopper(const void *stem)
{
    test_workload(stem);
    const char *program = formatted(CUDA_DIR "%s", (char *)stem);
    Run one = simulate("--threads", "1", program, "small", NULL);
    Run three = simulate("--threads", "3", program, "small", NULL);
    assert_status(three.outcome, 0);
    g_assert_true(json_equal(json_object_get(one.manifest, "totals"),
                             json_object_get(three.manifest, "totals")));
}

static void test_abi(void)
{
    Run run = simulate(CUDA_DIR "tests/cuda/abi", NULL);
    assert_status(run.outcome, 0);
    assert_contains(run.outcome->out, "H100");
    assert_contains(run.outcome->out, "\nmultiProcessorCount 132\n");
    assert_contains(run.outcome->out, "\nsharedMemPerBlockOptin 232448\n");
}

static void test_aligned_heap(void)
{
    g_assert_cmpstr(simulate(SCENES, "aligned_heap", NULL).outcome->out, ==, "cudaSuccess\n");
}

/* A static program has all of NVIDIA's entry points, so any that we lack would be left to them. */
static void test_every_symbol(void)
{
    const Outcome *theirs = run_command("nm", "--defined-only", "--format=just-symbols",
                                        CUDA_DIR "tests/cuda/conformance/atomics.static", NULL);
    const Outcome *ours =
        run_command("nm", "-D", "--defined-only", BUILD_DIR "/lib/warpsim/libcuda.so", NULL);
    g_auto(GStrv) names = g_strsplit(theirs->out, "\n", -1);
    unsigned count = 0;
    for (char **name = names; *name; name++) {
        if (!g_regex_match_simple("^(__)?cuda[A-Z]\\w*$", *name, 0, 0))
            continue;
        count++;
        if (!strstr(ours->out, formatted(" %s\n", *name)))
            assert_contains(ours->out, formatted(" %s@", *name));
    }
    g_assert_cmpuint(count, >, 400);
}

static void add_each(const char *group, const char *pattern, GTestDataFunc test)
{
    glob_t sources;
    g_assert_cmpint(glob(pattern, 0, NULL, &sources), ==, 0);
    for (char **source = sources.gl_pathv; *source; source++) {
        char *stem = g_strndup(*source, strlen(*source) - strlen(".cu"));
        g_autofree char *name = g_strconcat(group, strrchr(stem, '/'), NULL);
        g_test_add_data_func_full(name, stem, test, g_free);
    }
    globfree(&sources);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/abi", test_abi);
    g_test_add_func("/aligned-heap", test_aligned_heap);
    g_test_add_func("/every-symbol", test_every_symbol);
    add_each("/conformance", "tests/cuda/conformance/*.cu", test_conformance);
    add_each("/checked", "tests/cuda/conformance/*.cu", test_conformance_checked);
    add_each("/workloads", "samples/workloads/*.cu", test_workload);
    add_each("/hopper", "samples/hopper/*.cu", test_hopper);
    return g_test_run();
}
