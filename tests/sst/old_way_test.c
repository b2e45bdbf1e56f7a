/* old_way_test.c: a program run as with GPGPU-Sim: by its library path and its working directory.
 */
#include "tests/sst/place.h"

#include <glib/gstdio.h>

static const Outcome *run_guest(const char *place)
{
    g_autofree char *path =
        g_strconcat("LD_LIBRARY_PATH=", absolute(BUILD_DIR "/lib/warpsim"), NULL);
    return run_command("env", "-C", place, path, guest_program(), NULL);
}

/* The number on the last line that starts with `form`, a regular expression with one group. */
static double last_figure(const char *output, const char *form)
{
    g_autofree char *pattern = g_strconcat("(?s:.*)^", form, NULL);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_ANCHORED, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(regex, output, 0, &match))
        g_error("no line is %s in:\n%s", form, output);
    g_autofree char *number = g_match_info_fetch(match, 1);
    return g_ascii_strtod(number, NULL);
}

static double total(json_t *run, const char *key)
{
    return json_number_value(json_object_get(json_object_get(run, "totals"), key));
}

static void test_statistics(void)
{
    static const char *const totals[][2] = {
        {"gpu_tot_sim_insn = (\\d+)", "thread_instructions"},
        {"gpu_tot_sim_cycle = (\\d+)", "cycles"},
        {"gpgpu_n_tot_w_icount = (\\d+)", "warp_instructions"},
        {"gpgpu_n_shmem_bkconflict = (\\d+)", "shared_bank_conflicts"},
        {"\\s+Total_core_cache_stats_breakdown\\[GLOBAL_ACC_R]\\[HIT] = (\\d+)", "l1_load_hits"},
        {"\\s+Total_core_cache_stats_breakdown\\[GLOBAL_ACC_R]\\[TOTAL_ACCESS] = (\\d+)",
         "l1_load_sectors"},
        {"\\s+Total_core_cache_stats_breakdown\\[GLOBAL_ACC_W]\\[TOTAL_ACCESS] = (\\d+)",
         "l1_store_sectors"},
        {"\\s+L2_cache_stats_breakdown\\[GLOBAL_ACC_R]\\[HIT] = (\\d+)", "l2_read_hits"},
        {"\\s+L2_cache_stats_breakdown\\[GLOBAL_ACC_W]\\[TOTAL_ACCESS] = (\\d+)",
         "l2_write_sectors"},
    };
    static const char *const positive[] = {
        "gpgpu_simulation_time = .* sec \\((\\d+) sec\\)",
        "gpgpu_simulation_rate = (\\d+) \\(inst/sec\\)",
        "gpgpu_simulation_rate = (\\d+) \\(cycle/sec\\)",
        "gpgpu_silicon_slowdown = (\\d+)x",
        "gpu_ipc = +([\\d.]+)",
        "gpu_occupancy = ([\\d.]+)%",
        "L2_BW += +([\\d.]+) GB/Sec",
    };
    const char *place = place_new("-gpgpu_flush_l2_cache 1");
    const Outcome *outcome = run_guest(place);
    const char *out = outcome->out;
    assert_status(outcome, 0);
    g_assert_true(g_regex_match_simple("^.*GPGPU-Sim.*\\[build \\S+]", out, 0, 0));
    g_assert_true(g_str_has_suffix(out, "0 wrong\nGPGPU-Sim: *** exit detected ***\n"));
    assert_contains(out, "\nkernel_name = " ADD_SYMBOL " \nkernel_launch_uid = 2 \n");

    json_t *run = place_run(place, "guest.run");
    for (size_t i = 0; i < G_N_ELEMENTS(totals); i++)
        g_assert_cmpfloat(last_figure(out, totals[i][0]), ==, total(run, totals[i][1]));
    for (size_t i = 0; i < G_N_ELEMENTS(positive); i++)
        g_assert_cmpfloat(last_figure(out, positive[i]), >, 0);
    g_assert_cmpfloat(last_figure(out, "total dram reads = (\\d+)"), >=, 4 * 128);
    g_assert_cmpfloat(last_figure(out, "total dram reads = (\\d+)") * 32, ==,
                      total(run, "dram_read_bytes"));
    g_assert_cmpfloat_with_epsilon(last_figure(out, "gpu_tot_ipc = +([\\d.]+)"),
                                   total(run, "thread_instructions") / total(run, "cycles"), 1e-4);
    g_assert_cmpstr(strstr(outcome->err, "-gpgpu_num_reg_banks"), ==,
                    g_strrstr(outcome->err, "-gpgpu_num_reg_banks"));
}

/* The number of the first line of the PTX that has `text`. */
static unsigned line_of(const char *ptx, const char *text)
{
    unsigned line = 1;
    for (const char *at = strstr(ptx, text); at > ptx; at--)
        line += at[-1] == '\n';
    return line;
}

static void test_files(void)
{
    const char *place = place_new("-visualizer_enabled 1");
    assert_status(run_guest(place), 0);
    const char *ptx = place_read(place, "guest.1.sm_86.ptx");
    const char *load = strstr(strstr(ptx, ".entry " ADD_SYMBOL), "ld.global");
    g_autofree char *row = g_strdup_printf(
        "^guest.1.sm_86.ptx %u : 2048 [1-9]\\d* \\d+ 0 0 256 64 \\d+ 0 $", line_of(ptx, load));
    const char *statistics = place_read(place, "gpgpu_inst_stats.txt");
    g_assert_true(g_str_has_prefix(statistics, "kernel line : count latency dram_traffic "));
    if (!g_regex_match_simple(row, statistics, G_REGEX_MULTILINE, 0))
        g_error("no %s in:\n%s", row, statistics);

    /* The viewer takes the folder for one of GPGPU-Sim's. */
    const Outcome *here = run_command(WARPSCOPE, "info", "--csv", place, NULL);
    assert_status(here, 0);
    g_assert_true(
        g_regex_match_simple("^ctas_completed,\\d+,1,13$", here->out, G_REGEX_MULTILINE, 0));
}

static void test_files_are_optional(void)
{
    const char *place = place_new("-enable_ptx_file_line_stats 0");
    assert_status(run_guest(place), 0);
    g_assert_cmpstr(run_command("env", "-C", place, "LC_ALL=C", "ls", NULL)->out, ==,
                    "gpgpusim.config\nguest.1.sm_86.ptx\nguest.run\n");
}

static void test_same_as_warpsim_run(void)
{
    const char *place = place_new("");
    assert_status(run_guest(place), 0);
    const Outcome *outcome =
        run_command(WARPSIM, "run", "--gpu", place_path(place, "gpgpusim.config"), "--threads", "1",
                    "-o", place_path(place, "new.run"), guest_program(), NULL);
    assert_status(outcome, 0);
    g_assert_cmpstr(outcome->out, ==, "0 wrong\n");
    const char *remark = strstr(outcome->err, "-gpgpu_num_reg_banks");
    g_assert_true(remark && remark == g_strrstr(outcome->err, "-gpgpu_num_reg_banks"));
    json_t *old = place_run(place, "guest.run"), *new = place_run(place, "new.run");
    g_assert_true(json_equal(json_object_get(old, "launches"), json_object_get(new, "launches")));
    g_assert_cmpint(json_integer_value(json_object_get(new, "interval")), ==, 250);
}

static void test_limits_and_mistakes(void)
{
    const Outcome *outcome = run_guest(place_new("-gpgpu_max_cycle 500"));
    assert_status(outcome, 1);
    assert_contains(outcome->out, "gpu_tot_sim_cycle = 500\n");
    assert_contains(outcome->out, "(or instructions) **\nGPGPU-Sim: *** exit detected ***\n");

    outcome = run_guest(place_new("-ptx_line_stats_filename absent/lines.txt"));
    assert_status(outcome, 1);
    assert_contains(outcome->err, "absent/lines.txt");
    g_assert_null(strstr(outcome->out, "exit detected"));

    const char *place = place_new("-gpgpu_n_mem x");
    outcome = run_guest(place);
    assert_status(outcome, 2);
    assert_contains(outcome->err, "gpgpusim.config:2: -gpgpu_n_mem x is not a whole number");
    g_remove(place_path(place, "gpgpusim.config"));
    outcome = run_guest(place);
    assert_status(outcome, 2);
    assert_contains(outcome->err, "put a gpgpusim.config in the working directory");
}

/* run_simulations.py takes its jobs' names from the one line of `strings` that has this word. */
static void test_build_name(void)
{
    const Outcome *found = run_command("grep", "-ao", "gpgpu-sim_git-commit[[:print:]]*",
                                       BUILD_DIR "/lib/warpsim/libcudart.so", NULL);
    g_assert_cmpstr(found->out, ==, "gpgpu-sim_git-commit-warpsim-" VERSION "\n");
}

/* CUDA 11's structure has 124 bytes. Without CUDA's headers, the file must do no harm. */
static void test_texture_reference(void)
{
    const char *header = BUILD_DIR "/lib/warpsim/sst/texture_reference.h";
    const char *source =
        scratch_file("size.cpp", "static_assert(sizeof(textureReference) == 124);");
    assert_status(run_command("sh", "-c", "${NVCC:-nvcc} -std=c++17 -include $0 -c $1 -o $1.o",
                              header, source, NULL),
                  0);
    assert_status(run_command("cc", "-fsyntax-only", "-nostdinc", "-Itests", "-include", header,
                              "-xc", "/dev/null", NULL),
                  0);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/old-way/statistics", test_statistics);
    g_test_add_func("/old-way/files", test_files);
    g_test_add_func("/old-way/files-are-optional", test_files_are_optional);
    g_test_add_func("/old-way/same-as-warpsim-run", test_same_as_warpsim_run);
    g_test_add_func("/old-way/limits-and-mistakes", test_limits_and_mistakes);
    g_test_add_func("/old-way/build-name", test_build_name);
    g_test_add_func("/balar/texture-reference", test_texture_reference);
    return g_test_run();
}
