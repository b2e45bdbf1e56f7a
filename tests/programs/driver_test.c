/* The driver API's lookups, contexts, compiler and linker, and forms of PTX that nvcc never writes.
 * Each .h100 file is what its scene printed on an H100.
 */
#include "tests/programs/run.h"
#include "tests/support/hardware.h"

#include <string.h>

#define SOURCES "tests/cuda/driver/"
#define PROGRAMS CUDA_DIR SOURCES
#define DRIVER_SCENES PROGRAMS "scenes"

static const char *toolkit_path(const char *path)
{
    const Outcome *folder = run_command(
        "sh", "-c", "dirname \"$(readlink -f \"$(command -v \"${NVCC:-nvcc}\")\")\"", NULL);
    return formatted("%s/../%s", g_strchomp(folder->out), path);
}

static void assert_prints(Run run, const char *expected)
{
    assert_status(run.outcome, 0);
    g_assert_cmpstr(run.outcome->out, ==, expected);
}

static void test_as_on_hardware(const void *scene)
{
    Run run = simulate(DRIVER_SCENES, scene, NULL);
    assert_status(run.outcome, 0);
    assert_matches_hardware(formatted(SOURCES "%s.h100", (const char *)scene), run.outcome->out);
}

static void test_ptx_forms(void)
{
    const Outcome *outcome = run_command("env", "PTXAS=", WARPSIM, "run", "--functional", "-o",
                                         scratch_path("run"), PROGRAMS "ptx_forms", NULL);
    assert_status(outcome, 0);
    assert_matches_hardware(SOURCES "ptx_forms.h100", outcome->out);
}

static void test_linker(void)
{
    const char *object = PROGRAMS "five.o", *library = scratch_path("libfive.a");
    const char *image = scratch_path("image"), *runtime = toolkit_path("lib64/libcudadevrt.a");
    assert_status(run_command("ar", "rc", library, object, NULL), 0);
    Run run = simulate(DRIVER_SCENES, "link", image, object, runtime, NULL);
    assert_prints(run, "linked: 5 0 0 0\n");
    g_assert_cmpuint(json_array_size(json_object_get(run.manifest, "warnings")), ==, 0);
    assert_prints(simulate(DRIVER_SCENES, "link", image, runtime, library, NULL),
                  "linked: 5 0 0 0\n");
    assert_prints(simulate(DRIVER_SCENES, "load", image, NULL), "loaded: 5 0 0 0\n");

    assert_status(run_command("truncate", "-s", "-100", library, NULL), 0);
    run = simulate(DRIVER_SCENES, "link", image, library, NULL);
    assert_status(run.outcome, 2);
    assert_contains(run.outcome->err, "libfive.a: the library is damaged");
}

/* The kernel loads one word 20 times. Its cubin is made by one process, and run by another. */
static int64_t nvrtc_hits(const char *library, const char *option, const char *value)
{
    const char *cubin = scratch_path("k.cubin");
    assert_prints(
        simulate(DRIVER_SCENES, "nvrtc", library, cubin, "-arch=sm_90", option, value, NULL), "");
    Run run = simulate(DRIVER_SCENES, "load", cubin, NULL);
    assert_prints(run, "loaded: 8 0 0 0\n");
    return number_of(launch_at(run.manifest, 0), "l1_load_hits");
}

static void test_nvrtc(void)
{
    const char *library = toolkit_path("lib64/libnvrtc.so.13");
    if (!g_file_test(library, G_FILE_TEST_EXISTS)) {
        g_test_skip("NVRTC 13 is not installed");
        return;
    }
    g_setenv("LD_LIBRARY_PATH", toolkit_path("lib64"), TRUE);
    g_assert_cmpint(nvrtc_hits("libnvrtc.so.13", NULL, NULL), ==, 19);
    g_assert_cmpint(nvrtc_hits(library, "-Xptxas=-dlcm=cg", NULL), ==, 0);
    g_assert_cmpint(nvrtc_hits(library, "--ptxas-options=--force-load-cache=cg", "-lineinfo"), ==,
                    0);
    g_unsetenv("LD_LIBRARY_PATH");
}

static void test_carveouts(void)
{
    Run run = simulate(DRIVER_SCENES, "carveouts", NULL);
    assert_status(run.outcome, 0);
    int64_t hits[3];
    for (size_t i = 0; i < G_N_ELEMENTS(hits); i++)
        hits[i] = number_of(launch_at(run.manifest, i), "l1_load_hits");
    g_assert_cmpint(hits[1], ==, hits[2]);
    g_assert_cmpint(hits[1], <, hits[0] / 2);
}

static void test_ignored_options(void)
{
    static const char *const names[] = {"CUDA_LAUNCH_BLOCKING",
                                        "AccessPolicyWindow",
                                        "MemSyncDomain",
                                        "MaxL2FetchGranularity",
                                        "PersistingL2CacheSize",
                                        "seamlessCubemap",
                                        "maxAnisotropy",
                                        "WriteCombined",
                                        "cudaMemAdvise",
                                        "CU_JIT_FTZ",
                                        "-O1"};
    Run run = simulate("--record", "env", "CUDA_LAUNCH_BLOCKING=1", DRIVER_SCENES, "ignored", NULL);
    assert_status(run.outcome, 0);
    const json_t *warnings = json_object_get(run.manifest, "warnings");
    g_assert_cmpuint(json_array_size(warnings), ==, G_N_ELEMENTS(names));
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        assert_contains(json_string_value(json_array_get(warnings, i)), names[i]);
        assert_contains(run.outcome->err, names[i]);
        g_assert_null(strstr(strstr(run.outcome->err, names[i]) + 1, names[i]));
    }

    const char *folder = scratch_path("replay");
    assert_status(run_command(WARPSIM, "replay", "-o", folder, run.folder, NULL), 0);
    g_assert_true(json_equal(json_object_get(manifest_in(folder), "warnings"), warnings));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    static const char *const scenes[] = {"revisions", "lookups", "contexts", "jit", "memory"};
    for (size_t i = 0; i < G_N_ELEMENTS(scenes); i++) {
        g_autofree char *name = g_strconcat("/driver/", scenes[i], NULL);
        g_test_add_data_func(name, scenes[i], test_as_on_hardware);
    }
    g_test_add_func("/driver/ptx-forms", test_ptx_forms);
    g_test_add_func("/driver/linker", test_linker);
    g_test_add_func("/driver/nvrtc", test_nvrtc);
    g_test_add_func("/driver/carveouts", test_carveouts);
    g_test_add_func("/driver/ignored-options", test_ignored_options);
    return g_test_run();
}
