/* programs_test.c: CUDA programs, recorded and replayed. */
#include "sim/replay/recording.h"
#include "tests/replay/replays.h"

#define WORKLOADS BUILD_DIR "/cuda/samples/workloads/"

/* Kernels and copies overlap otherwise than on the default GPU. */
#define SLOW_KERNELS "--gpu", "v100", "--set", "launch.start_latency=90000"
#define QUICK_KERNELS "--set", "launch.start_latency=0", "--set", "launch.end_latency=1"

static const char *record(const char *program, const char *argument)
{
    Simulation run = simulate("run", "--record", program, argument, NULL);
    assert_status(run.outcome, 0);
    return run.folder;
}

static const Outcome *check_replay(const char *recorded)
{
    Simulation replay = simulate("replay", recorded, NULL);
    assert_status(replay.outcome, 0);
    assert_same_run(recorded, replay.folder);
    return replay.outcome;
}

static void test_workload(const void *program)
{
    assert_contains(check_replay(record(program, "small"))->err, "results match the record");
}

#define TALKS_TO_KERNEL "the host wrote to pinned memory at 0x"
#define REGISTERED_TEXTURE "it makes a texture of memory from cudaHostRegister"

/* The run fails and says why, and what it has recorded cannot be replayed. */
static void assert_refused(Simulation run, const char *cause)
{
    g_autofree char *message = g_strconcat("--record cannot record this program: ", cause, NULL);
    assert_status(run.outcome, 2);
    assert_contains(run.outcome->err, message);
    assert_contains(read_text(run.folder, "run.json"), message);
    Simulation replay = simulate("replay", run.folder, NULL);
    assert_status(replay.outcome, 2);
    assert_contains(replay.outcome->err, message);
}

/* Only host_and_device is refused: its host answers a running kernel through pinned memory. */
static void test_conformance(const void *program)
{
    if (g_str_has_suffix(program, "/host_and_device.shared"))
        assert_refused(simulate("run", "--record", program, NULL), TALKS_TO_KERNEL);
    else
        check_replay(record(program, NULL));
}

static void test_case(const void *name)
{
    const char *recorded = record(CASES, name);
    assert_contains(check_replay(recorded)->err, "results match the record");
    const Simulation others[] = {simulate("replay", recorded, SLOW_KERNELS, NULL),
                                 simulate("replay", recorded, QUICK_KERNELS, NULL),
                                 simulate("replay", recorded, "--functional", NULL)};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++) {
        assert_status(others[i].outcome, 0);
        assert_contains(others[i].outcome->err, "results match the record");
    }
}

static void test_recording_changes_nothing(void)
{
    assert_same_run(record(CASES, "order"), simulate("run", CASES, "order", NULL).folder);
}

/* The quick way to a recording gives what the program itself would on the other GPU. */
static void test_other_gpu(void)
{
    Simulation quick = simulate("run", "--record", "--functional", CASES, "memory", NULL);
    Simulation replay = simulate("replay", quick.folder, "--set", "l2.latency=400", NULL);
    Simulation direct = simulate("run", "--set", "l2.latency=400", CASES, "memory", NULL);
    assert_contains(replay.outcome->err, "results match the record: 12 checked");
    assert_same_run(direct.folder, replay.folder);
    g_assert_cmpstr(timing_of(replay.folder), !=,
                    timing_of(simulate("replay", quick.folder, NULL).folder));
}

static void test_differences(void)
{
    const char *recorded = record(CASES, "clocks");
    Simulation strict = simulate("replay", recorded, SLOW_KERNELS, NULL);
    assert_status(strict.outcome, 1);
    assert_contains(strict.outcome->err, "recording.zst:7: the copy from 0x");
    assert_contains(strict.outcome->err, "results differ from the record: 1 of 1 checked");
    assert_contains(read_text(strict.folder, "run.json"), "\"failed\"");

    Simulation lenient = simulate("replay", recorded, SLOW_KERNELS, "--allow-differences", NULL);
    assert_status(lenient.outcome, 0);
    assert_contains(lenient.outcome->err, "results differ from the record");
    assert_contains(read_text(lenient.folder, "run.json"), "\"complete\"");
}

static void test_refusals(void)
{
    static const char *const cases[][2] = {
        {"conversation", TALKS_TO_KERNEL},
        {"ping_pong", TALKS_TO_KERNEL},
        {"instant_answer", "the host wrote to registered memory at 0x"},
        {"registered_texture", REGISTERED_TEXTURE},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_refused(simulate("run", "--record", CASES, cases[i][0], NULL), cases[i][1]);
        assert_refused(simulate("run", "--record", "--functional", CASES, cases[i][0], NULL),
                       cases[i][1]);
    }
}

/* One thread is refused, and the main thread goes on while that one is completing the run. */
static void test_refusal_outlasts_the_program(void)
{
    assert_refused(simulate("run", "--record", CASES, "exit_while_refused", NULL),
                   REGISTERED_TEXTURE);
    assert_refused(simulate("run", "--record", CASES, "call_while_refused", NULL),
                   REGISTERED_TEXTURE);

    /* _exit() cannot be held up, so the run is left unfinished. */
    Simulation cut = simulate("run", "--record", CASES, "quit_while_refused", NULL);
    assert_status(cut.outcome, 2);
    assert_contains(cut.outcome->err, REGISTERED_TEXTURE);
    assert_contains(read_text(cut.folder, "run.json"), "\"failed\"");
    assert_status(simulate("replay", cut.folder, NULL).outcome, 2);
}

static void test_stopped(void)
{
    Simulation run = simulate("run", "--record", "--max-cycles", "100", CASES, "plain", NULL);
    Simulation replay = simulate("replay", run.folder, NULL);
    assert_status(replay.outcome, 2);
    assert_contains(replay.outcome->err, "the recorded run was not finished: still running after");
}

/* The device's threads tell the recorder of their accesses at once. */
static void test_host_threads(void)
{
    Simulation run = simulate("run", "--record", "--threads", "4", CASES, "order", NULL);
    assert_status(run.outcome, 0);
    check_replay(run.folder);
}

static bool collect_copies(void *user, const Record *record, GError **error G_GNUC_UNUSED)
{
    if (record->kind == RECORD_COPY)
        list_add(user, record->task);
    return true;
}

static int64_t first_chunk(const Recording *recording, int64_t task, RecordKind kind)
{
    return list_at(recording_effect(recording, task, kind)->data.chunks, 0);
}

/* The three kernels give the same matrix, of 320 x 320 floats. */
static void test_stored_once(void)
{
    const char *recorded = record(WORKLOADS "transpose", "small");
    g_autoptr(Recording) recording = recording_open(recorded, NULL);
    g_autoptr(GArray) copies = list_new();
    g_assert_true(recording_read(recording, collect_copies, copies, NULL));
    g_assert_cmpuint(copies->len, ==, 4);
    g_assert_cmpint(first_chunk(recording, list_at(copies, 1), RECORD_OUTPUT), ==,
                    first_chunk(recording, list_at(copies, 3), RECORD_OUTPUT));
    g_assert_cmpuint(g_bytes_get_size(recording_file(recording)), <, (size_t)2 * 320 * 320 * 4);
}

static void test_full_disk(void)
{
    const char *folder = scratch_path("full.run");
    const Outcome *run =
        run_command("sh", "-c", "trap '' XFSZ; ulimit -f 1000; exec \"$@\"", "sh", WARPSIM, "run",
                    "--record", "--functional", "-o", folder, WORKLOADS "saxpy", "small", NULL);
    assert_status(run, 1);
    assert_contains(run->err, "recording.zst: File too large");
    assert_contains(simulate("replay", folder, NULL).outcome->err, "the recording is incomplete");
}

static void test_overwriting(void)
{
    const char *recorded = record(CASES, "plain");
    const Outcome *onto_itself =
        run_command(WARPSIM, "replay", recorded, "--overwrite", "-o", recorded, NULL);
    assert_status(onto_itself, 2);
    assert_contains(onto_itself->err, "the replay would overwrite it");

    Simulation again = simulate("replay", "--record", recorded, NULL);
    check_replay(again.folder);
    const Outcome *unrecorded =
        run_command(WARPSIM, "run", "--overwrite", "-o", recorded, CASES, "plain", NULL);
    assert_status(unrecorded, 0);
    assert_contains(simulate("replay", recorded, NULL).outcome->err, "there is no recording in it");
}

static void test_trace(void)
{
    const char *recorded = record(CASES, "plain"), *folder = scratch_path("trace");
    const Outcome *written = run_command(WARPSIM, "trace", recorded, "-o", folder, NULL);
    assert_status(written, 0);
    const char *text = read_text(folder, "cuda_calls.trace");
    assert_contains(text, "CUDA memalloc: dptr: dptr-1, size: 512\n");
    assert_contains(text, "size: 512, data_file: cuMemcpyH2D-1-512.data\n");
    assert_contains(
        text, "bdx: 128, bdy: 1, bdz: 1, sharedBytes: 0, CUstream: (nil), args: dptr-0/8/-3/4/\n");
    assert_contains(text,
                    "args: 255/1/dptr-1/8/65516/2/0.100000001/4/0.0010000000000000000/8/-300/4/");
    g_assert_true(g_str_has_suffix(text, "dptr-0\nCUDA free detected: dptr: dptr-1\n"));

    const Simulation replays[] = {
        simulate("replay", "--record", folder, NULL),
        simulate("replay", path_in(folder, "cuda_calls.trace"), CASES, NULL)};
    for (size_t i = 0; i < G_N_ELEMENTS(replays); i++) {
        assert_contains(replays[i].outcome->err, "results match the record: 2 checked, 12 bytes");
        g_assert_cmpstr(timing_of(replays[i].folder), ==, timing_of(recorded));
    }
    check_replay(replays[0].folder);
    assert_contains(run_command(WARPSIM, "trace", recorded, "-o", folder, NULL)->err,
                    "is not empty");
}

static void test_misfits(void)
{
    static const struct {
        const char *program, *argument, *cause;
    } misfits[] = {
        {CASES, "interior", "argument 1 of _Z5scalePii: balar's trace cannot hold a pointer into"},
        {CASES, "memory", "pointers in copied data"},
        {CASES, "order", "managed memory"},
        {CASES, "full_queue", "a memset"},
        {WORKLOADS "conv_const", "small", "a copy to or from a symbol"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(misfits); i++) {
        const char *folder = scratch_path("trace");
        const Outcome *outcome = run_command(WARPSIM, "trace", "-o", folder,
                                             record(misfits[i].program, misfits[i].argument), NULL);
        assert_status(outcome, 2);
        assert_contains(outcome->err, misfits[i].cause);
        g_assert_false(g_file_test(folder, G_FILE_TEST_EXISTS));
    }
}

/* One test for each program that is built from a folder's sources. */
static void add_programs(const char *group, const char *sources, const char *suffix,
                         GTestDataFunc test)
{
    g_autoptr(GDir) listing = g_dir_open(sources, 0, NULL);
    for (const char *file; (file = g_dir_read_name(listing));) {
        if (!g_str_has_suffix(file, ".cu"))
            continue;
        g_autofree char *name = g_strndup(file, strlen(file) - strlen(".cu"));
        g_autofree char *path = g_strdup_printf("/replay/%s/%s", group, name);
        g_test_add_data_func_full(
            path, g_strdup_printf(BUILD_DIR "/cuda/%s/%s%s", sources, name, suffix), test, g_free);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    add_programs("workload", "samples/workloads", "", test_workload);
    add_programs("conformance", "tests/cuda/conformance", ".shared", test_conformance);
    static const char *const cases[] = {"memory",     "order", "full_queue",  "threads",
                                        "unattended", "fault", "host_atomics"};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *path = g_strconcat("/replay/case/", cases[i], NULL);
        g_test_add_data_func(path, cases[i], test_case);
    }
    g_test_add_func("/replay/recording-changes-nothing", test_recording_changes_nothing);
    g_test_add_func("/replay/other-gpu", test_other_gpu);
    g_test_add_func("/replay/differences", test_differences);
    g_test_add_func("/replay/refusals", test_refusals);
    g_test_add_func("/replay/refusal-outlasts-the-program", test_refusal_outlasts_the_program);
    g_test_add_func("/replay/stopped", test_stopped);
    g_test_add_func("/replay/host-threads", test_host_threads);
    g_test_add_func("/replay/stored-once", test_stored_once);
    g_test_add_func("/replay/full-disk", test_full_disk);
    g_test_add_func("/replay/overwriting", test_overwriting);
    g_test_add_func("/replay/trace", test_trace);
    g_test_add_func("/replay/misfits", test_misfits);
    return g_test_run();
}
