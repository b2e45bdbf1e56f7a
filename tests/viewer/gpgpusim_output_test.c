/* gpgpusim_output_test.c: GPGPU-Sim's standard output, alone and in a folder; and foreign formats.
 */
#include <math.h>

#include "tests/viewer/logs.h"

#define OUTPUT "tests/data/gpgpusim/output.txt"

static const Launch *launch_at(const Run *run, unsigned index)
{
    g_assert_cmpuint(index, <, run->launches->len);
    return run->launches->pdata[index];
}

static double counter(const Run *run, unsigned launch, const char *name)
{
    return counters_get(launch_at(run, launch)->counters, name);
}

/* "a:100 b:200" */
static const char *launches_of(const Run *run)
{
    const char *text = "";
    for (unsigned i = 0; i < run->launches->len; i++)
        text = formatted("%s%s%s:%.0f", text, i ? " " : "", launch_at(run, i)->kernel,
                         launch_at(run, i)->cycles);
    return text;
}

#define TOTALS(cycles, instructions, all_cycles, all_instructions)                                 \
    "gpu_sim_cycle = " #cycles "\ngpu_sim_insn = " #instructions                                   \
    "\ngpu_tot_sim_cycle = " #all_cycles "\ngpu_tot_sim_insn = " #all_instructions "\n"
#define BLOCK(names, uids, ...)                                                                    \
    "kernel_name = " names " \nkernel_launch_uid = " uids " \n" TOTALS(__VA_ARGS__)

static const Run *open_output(const char *text)
{
    return must_open(scratch_file("job.o1", text));
}

static void test_alone(void)
{
    const char *folder = scratch_path("job");
    assert_status(
        run_command("sh", "-c", "mkdir $0 && gzip < " OUTPUT " > $0/job.out", folder, NULL), 0);
    const char *paths[] = {OUTPUT, folder};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        const Run *run = must_open(paths[i]);
        g_assert_cmpstr(launches_of(run), ==, "fill:9000 sum:1000");
        g_assert_cmpstr(warnings_of(run), ==, "");
        g_assert_cmpuint(launch_at(run, 0)->grid[1], ==, 2);
        g_assert_cmpuint(launch_at(run, 1)->stream, ==, 3);
        g_assert_cmpfloat(counter(run, 0, "occupancy_pct"), ==, 42.5);
        g_assert_cmpfloat(counter(run, 1, "thread_instructions"), ==, 3200);
        g_assert_cmpfloat(counter(run, 1, "warp_instructions"), ==, 100);
        /* This L2 has no sectors, so each of the six accesses is four. */
        g_assert_cmpfloat(counter(run, 1, "l2_read_sectors"), ==, 24);
        g_assert_cmpfloat(run->gpu.sms, ==, 8);
        g_assert_cmpfloat(run->gpu.clock_mhz, ==, 700);
    }
    assert_status(run_command(WARPSCOPE, "diff", OUTPUT, folder, NULL), 0);
}

static void test_versions(void)
{
    /* Before 3.2, a block names no kernel. */
    const Run *run =
        open_output("GPGPU-Sim PTX: pushing kernel '_Z1av' to stream 0, gridDim= "
                    "(1,1,1) blockDim = (1,1,1)\n" TOTALS(5, 6, 5, 6) TOTALS(7, 1, 12, 7));
    g_assert_cmpstr(launches_of(run), ==, "a:5 kernel 2:7");

    /* 4.2 keeps its caches' totals by stream. Accel-Sim's "kernel name" is no profiler's header. */
#define MISSES(stream, count)                                                                      \
    "kernel_stream_id = " #stream "\n L2_cache_stats_breakdown[GLOBAL_ACC_R][MISS] = " #count "\n"
    run = open_output("Accel-Sim [build 0]\n-kernel name = a\n" BLOCK("a", "1", 5, 6, 5, 6)
                          MISSES(1, 40) BLOCK("a", "2", 5, 6, 10, 12) MISSES(2, 50)
                              BLOCK("a", "3", 5, 6, 15, 18) MISSES(1, 47));
    g_assert_cmpfloat(counter(run, 1, "l2_read_misses"), ==, 50);
    g_assert_cmpfloat(counter(run, 2, "l2_read_misses"), ==, 7);

    run = must_open(LEGACY("gather-l2-192k") "/stats_tail.txt");
    g_assert_cmpstr(launches_of(run), ==, "gather:63259");
    g_assert_true(isnan(counter(run, 0, "warp_instructions")));
    assert_contains(warnings_of(run), "the launches of the first 63,327 cycles are not in it");
}

static void test_concurrent_kernels(void)
{
    const Run *run = open_output(
        BLOCK("_Z1av _Z1bv", "1 2", 100, 8, 100, 8) BLOCK("", "", 20, 1, 120, 9)
            BLOCK("_Z1cv", "3", 30, 1, 150, 10) BLOCK("_Z1cv _Z1cv", "4 5", 40, 2, 190, 12));
    g_assert_cmpstr(launches_of(run), ==, "a + b:100 a + b:20 c:30 c:40");
    assert_contains(warnings_of(run), "job.o1:1: kernels ran at once here");
}

static void test_losses(void)
{
    const Run *run = open_output(BLOCK("a", "1", 5, 6, 5, 6) "kernel_name = b\ngpu_sim_cycle = 1");
    g_assert_cmpstr(launches_of(run), ==, "a:5");
    assert_contains(warnings_of(run), "job.o1:7: these statistics are cut short");

    run = open_output(BLOCK("a", "1", 5, 6, 5, 6) BLOCK("a", "1", 7, 6, 7, 6));
    g_assert_cmpstr(launches_of(run), ==, "a:5 a:7");
    assert_contains(warnings_of(run), "job.o1:7: another run's output starts here");

    run = open_output(BLOCK("a", "1", 5, 6, 5, 6) "GPGPU-Sim uArch: ERROR ** deadlock detected\n");
    g_assert_cmpint(run->status, ==, RUN_FAILED);
    assert_contains(open_error(scratch_file("a.log", "  *** GPGPU-Sim Simulator Version 3.2.2\n")),
                    "GPGPU-Sim's output has no statistics");
}

static void test_pairing(void)
{
    const char *folder = scratch_path("runs");
    write_in_folder(folder, "gpgpu_inst_stats.txt", "kernel line : count\napp.ptx 20 : 64000\n");
    write_in_folder(folder, "a.log", BLOCK("k", "1", 100, 32, 100, 32));
    assert_contains(warnings_of(must_open(folder)),
                    "a.log: it has 32 instructions and gpgpu_inst_stats.txt has 64,000");

    write_in_folder(folder, "b.log", BLOCK("k", "1", 9000, 64000, 9000, 64000));
    const Run *run = must_open(folder);
    g_assert_cmpstr(launches_of(run), ==, "k:9000");
    g_assert_cmpstr(warnings_of(run), ==, "");

    write_in_folder(folder, "c.log", BLOCK("k", "1", 7000, 64000, 7000, 64000));
    assert_contains(warnings_of(must_open(folder)), "and may be the run's too");

    /* The log decides between two runs of one program, though the other output has more launches.
     */
    folder = copy_legacy_files("gather-l2-192k", LEGACY_LOG " stats_tail.txt");
    write_in_folder(folder, "other.out",
                    BLOCK("k", "1", 54084, 1182720, 54084, 1182720)
                        BLOCK("k", "2", 53068, 1182720, 107152, 2365440));
    g_assert_cmpstr(launches_of(must_open(folder)), ==, "kernel 1:63000 gather:63259");
}

static double ideal_per_load(const char *folder)
{
    g_autoptr(Opened) opened = opened_new(folder);
    const KernelStats *gather = opened_kernel(opened, "gather");
    return kernel_stats_get(gather, "load_ideal_transactions") /
           kernel_stats_get(gather, "l1_load_requests");
}

static void test_transaction_sizes(void)
{
    const char *folder = altered_copy(LEGACY("gather-l2-192k"), "true");
    double sectors = counter(must_open(folder), 0, "l2_read_sectors");
    /* The output's packets show that this GPU moves a warp's floats in one transaction. */
    g_assert_cmpfloat(ideal_per_load(folder), ==, 1);

    write_in_folder(folder, "gpgpusim.config",
                    "-gpgpu_coalesce_arch 70 -gpgpu_cache:dl2 64:128:8,L:B:m:W,A:32:4,4");
    g_assert_cmpfloat(ideal_per_load(folder), >, 3);
    g_assert_cmpfloat(counter(must_open(folder), 0, "l2_read_sectors"), ==, 4 * sectors);
}

static void test_foreign_formats(void)
{
    static const char *const cases[][2] = {
        {"\"Device\",\"Kernel\",\"Invocations\",\"Metric Name\",\"Avg\"\n", "an nvprof export"},
        {"==7== NVPROF is profiling process 7\n", "an nvprof export"},
        {"Type;Time(%);Time;Calls;Name\n", "an nvprof export"},
        {"Time (%),Total Time (ns),Instances,Name\n", "an Nsight Systems export"},
        {"\"Kernel Name\",\"k\",\n\"Address\",\"Source\",\"# Samples\"\n", "source page"},
        {"Launch Settings\n\"Launch Attribute\",\"Value\"\n", "session page"},
        {"==PROF== Connected\n    Section: Occupancy\n    --------------- ---\n", "add --csv"},
        {"-kernel name = k\n-kernel id = 1\n", "an Accel-Sim trace"},
        {"# a GPU\n-gpgpu_n_clusters 4\n", "a gpgpusim.config"},
        {"{\"traceEvents\": []}\n", "a Chrome or Perfetto trace"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_contains(open_error(scratch_file("file", cases[i][0])), cases[i][1]);
    const char *report = scratch_path("a.ncu-rep");
    append_bytes(report, "NVR\0\2\0\0\0", 8);
    assert_contains(open_error(report), "this is an Nsight Compute report, which is not read");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
    g_test_add_func("/output/alone", test_alone);
    g_test_add_func("/output/versions", test_versions);
    g_test_add_func("/output/concurrent-kernels", test_concurrent_kernels);
    g_test_add_func("/output/losses", test_losses);
    g_test_add_func("/output/pairing", test_pairing);
    g_test_add_func("/output/transaction-sizes", test_transaction_sizes);
    g_test_add_func("/foreign-formats", test_foreign_formats);
    return g_test_run();
}
