/* nsight_test.c: Nsight Compute's CSV in both shapes, and as people and spreadsheets leave it. */
#include <math.h>

#include "logparse/base/csv.h"
#include "tests/viewer/logs.h"

#define RAW "tests/data/nsight/transpose.raw.csv"
#define DETAILS "tests/data/nsight/transpose.details.csv"

static double counter(const Run *run, unsigned launch, const char *name)
{
    return counters_get(((Launch *)run->launches->pdata[launch])->counters, name);
}

static void test_raw_page(void)
{
    const Run *run = must_open(RAW);
    const Launch *tiled = run->launches->pdata[1];
    g_assert_cmpuint(run->launches->len, ==, 3);
    g_assert_cmpstr(tiled->kernel, ==, "transpose_tiled");
    g_assert_cmpfloat(tiled->start_cycle, ==, 245675);
    g_assert_cmpuint(tiled->block[1], ==, 8);
    g_assert_cmpstr(tiled->occupancy_limit, ==, "warps");
    g_assert_cmpfloat(counter(run, 1, "cycles"), ==, 71298);
    g_assert_cmpfloat(counter(run, 1, "duration_ns"), ==, 36064);
    g_assert_cmpfloat(counter(run, 1, "occupancy_pct"), ==, 90.55);
    g_assert_cmpfloat(counter(run, 1, "shared_bank_conflicts"), ==, 6405239);
    g_assert_cmpfloat(counter(run, 0, "l1_store_ideal_sectors"), ==, 819016);
    g_assert_cmpfloat(counter(run, 0, "stall_memory"), ==, round(750.33 * 1440089));
    g_assert_true(isnan(counter(run, 0, "fp32_flops")));
    g_assert_cmpstr(run->gpu.name, ==, "NVIDIA H100 80GB HBM3");
    g_assert_cmpfloat_with_epsilon(counters_get(run->gpu.peak_per_cycle, "dram_bytes"), 1694.2,
                                   0.1);
    g_assert_cmpstr(warnings_of(run), ==, "");
}

static void test_details_page(void)
{
    const Run *run = must_open(DETAILS);
    g_assert_cmpuint(run->launches->len, ==, 3);
    g_assert_cmpfloat(counter(run, 0, "cycles"), ==, 247970);
    g_assert_cmpfloat(counter(run, 0, "warp_instructions"), ==, 1433600);
    g_assert_cmpfloat(counter(run, 0, "dram_read_bytes"), ==, 31287296);
    g_assert_cmpfloat(counter(run, 2, "registers"), ==, 28);
    g_assert_cmpfloat(run->gpu.sms, ==, 132);

    /* With a column added, the NUMA table's short rows reach as far as the others. */
    run = must_open(scratch_file("a.csv", "ID,Kernel Name,Metric Name,Metric Value,Remarks\n"
                                          "0,k,Elapsed Cycles,5,seen\n1,0-15,,,seen\n"));
    g_assert_cmpuint(run->launches->len, ==, 1);
}

#define METRICS(s) "dram__bytes_read.sum" s "gpc__cycles_elapsed.max" s "gpu__time_duration.sum"
#define HEADER(s) "ID" s "Kernel Name" s METRICS(s)

static void test_forms(void)
{
    static const char *const texts[] = {
        HEADER(",") "\n0,k,31250000,245675,124500\n",
        HEADER(",") "\n,,byte,cycle,ns\n0,k(int),31250000,245675,124500\n",
        "say \"hi\n==PROF== x\n" HEADER(",") "\n,,Mbyte,cycle,us\n\n0,k,31.25,\"245,675\",124.5",
        "\xef\xbb\xbf" HEADER(
            ";") "\r\n;;Mbyte;cycle;usecond\r\n0;k;31,25;245.675;124,5\r\n;;;;\r\n",
        HEADER("\t") "\n\t\tKbyte\tcycle\tms\n0\tk\t31 250\t245 675\t0,1245\n",
        "id,KERNEL NAME," METRICS(",") "\n,,Gbyte,Kcycle,second\n0,k,3.125E-02,245.675,1.245e-4\n",
        "Metric Value,Metric Unit,Metric Name,Kernel "
        "Name,ID,CC\n31.25,Mbyte,dram__bytes_read.sum,k,0,9\n"
        "n/a,cycle,Elapsed Cycles,k,0,9\n245675,cycle,Elapsed "
        "Cycles,k,0,9\n124.5,us,Duration,k,0,9\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        const char *gzipped = scratch_path("export");
        append_member(gzipped, texts[i]);
        const Run *run = must_open(i % 2 ? gzipped : scratch_file("a.csv", texts[i]));
        g_assert_nonnull(run_kernel(run, "k"));
        g_assert_cmpfloat(counter(run, 0, "dram_read_bytes"), ==, 31250000);
        g_assert_cmpfloat(counter(run, 0, "cycles"), ==, 245675);
        g_assert_cmpfloat(counter(run, 0, "duration_ns"), ==, 124500);
    }
}

static void test_utf16(void)
{
    size_t length = 0;
    g_autofree char *text = g_convert(HEADER(",") "\r\n,,byte,cycle,ns\r\n0,k,1,2,3\r\n", -1,
                                      "UTF-16", "UTF-8", NULL, &length, NULL);
    const char *path = scratch_path("powershell.csv");
    append_bytes(path, text, length);
    g_assert_cmpfloat(counter(must_open(path), 0, "duration_ns"), ==, 3);
}

static void test_encodings(void)
{
    static const char *const encodings[] = {"UTF-8", "WINDOWS-1252", "CP850", "UTF-16"};
    const char *export =
        HEADER(";") "\r;;Kbyte;cycle;\u00b5s\r0;k\u00e9;31\u00a0250;245\u00a0675;124,5\r";
    for (size_t i = 0; i < G_N_ELEMENTS(encodings); i++) {
        size_t length = 0;
        g_autofree char *bytes = g_convert(export, -1, encodings[i], "UTF-8", NULL, &length, NULL);
        const char *path = scratch_path(encodings[i]);
        append_bytes(path, bytes, length);
        const Run *run = must_open(path);
        g_assert_cmpfloat(counter(run, 0, "dram_read_bytes"), ==, 31250000);
        g_assert_cmpfloat(counter(run, 0, "cycles"), ==, 245675);
        g_assert_cmpfloat(counter(run, 0, "duration_ns"), ==, 124500);
        g_assert_nonnull(
            run_kernel(run, g_str_has_prefix(encodings[i], "UTF") ? "k\u00e9" : "k\ufffd"));
    }
}

static void test_faults(void)
{
    static const char *const cases[][2] = {
        {HEADER(";") "\n;;byte;cycle;ns\n0;k;1.234;5;6\n",
         "a.csv:3: dram__bytes_read.sum: \"1.234\" may have a decimal mark or a thousands"},
        {HEADER(",") "\n,,byte,cycle,ns\n0,k,1,many,3\n",
         "a.csv:3: gpc__cycles_elapsed.max: \"many\" is not a number"},
        {HEADER(",") "\n,,byte,cycle,ns\n0,k,1,2,3\nID,Kernel Name,other\n",
         "a.csv:4: a second export"},
        {HEADER(";") "\n;;Kbyte;Kcycle;us\n0;k;1,5;2,5;1,234.5\n",
         "\"1,234.5\" does not have the same decimal mark"},
        {HEADER(",") "\n", "the export has no launches"},
        {"==PROF== Connected\n==ERROR== No permission\n", "no header row"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_contains(open_error(scratch_file("a.csv", cases[i][0])), cases[i][1]);

    const Run *run = must_open(
        scratch_file("a.csv", HEADER(",") "\n,,byte,cycle,ns\n0,k,1,2,3\n\"1\",\"k\",\"1\",\"24"));
    g_assert_cmpuint(run->launches->len, ==, 1);
    assert_contains(warnings_of(run), "a.csv:4: the file is cut short");
}

/* Rows of one H100 report, as `ncu --csv` prints it in several modes: three launches of a kernel
 * that DRAM limits, and one that double precision does. */
#define MODE(name) "tests/data/nsight/scale." name ".csv"

static void test_modes(void)
{
    static const char *const paths[] = {MODE("details"), MODE("label-name"), MODE("instances"),
                                        MODE("summary"), MODE("summary-raw")};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        const Run *run = must_open(paths[i]);
        const Kernel *scale = run_kernel(run, "scale"), *chain = run_kernel(run, "chain");
        g_assert_cmpuint(scale->launches->len, ==, 3);
        g_assert_cmpfloat_with_epsilon(scale->cycles, 653299, 1.5);
        g_assert_cmpfloat(chain->cycles, ==, 263173);
        g_assert_cmpfloat(counters_get(chain->counters, "warp_instructions"), ==, 66994176);
        g_assert_cmpint(strstr(warnings_of(run), "is a summary") != NULL, ==,
                        strstr(paths[i], "summary") != NULL);
    }
    assert_contains(open_error(scratch_file("a.csv", "Kernel Name,Invocations,Metric Name,Average\n"
                                                     "k,999999,Duration,5\n")),
                    "a.csv:2: Invocations: \"999999\" takes the summary past the limit");
}

static void test_percentages_of_peak(void)
{
    const char *out = run_command(WARPSCOPE, "info", MODE("label-name"), NULL)->out;
    assert_contains(out, "double-precision arithmetic");
    assert_contains(out, "DRAM bandwidth");
    /* The details page does not say which pipeline it is. */
    assert_contains(run_command(WARPSCOPE, "info", MODE("details"), NULL)->out,
                    "the SMs' busiest pipeline");
}

#define DETAILS_HEADER "ID,Kernel Name,CC,Metric Name,Metric Unit,Metric Value\n"
#define CYCLES(text) "0,k,9.0,Elapsed Cycles,cycle,\"" text "\"\n"

static void test_locales(void)
{
    static const char *const texts[] = {
        DETAILS_HEADER CYCLES("247.970"),
        DETAILS_HEADER CYCLES("247.970") "0,k,9.0,DRAM Throughput,%,\"14,02\"\n",
        DETAILS_HEADER CYCLES("2,47,970"),
        DETAILS_HEADER CYCLES("247\u2019970"),
        "ID,Kernel Name,CC,gpc__cycles_elapsed.max,gpu__time_duration.sum,x__y\n,,,cycle,us,%\n"
        "0,k,9.0,247.970,125.280000,\"1.234,5\"\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_assert_cmpfloat(counter(must_open(scratch_file("a.csv", texts[i])), 0, "cycles"), ==,
                          247970);
}

static void test_durations(void)
{
    const char *path = scratch_file(
        "a.csv",
        "ID,Kernel "
        "Name,gpu__time_duration.sum,device__attribute_clock_rate\n,,us,\n0,k,24,1500000\n");
    const Run *run = must_open(path);
    g_assert_cmpfloat(counter(run, 0, "cycles"), ==, 36000);
    assert_contains(warnings_of(run), "counted at the GPU's 1500 MHz");

    assert_contains(run_command(WARPSCOPE, "info", path, NULL)->out, " 24 us\n");

    const char *slower = scratch_file("b.csv", DETAILS_HEADER "0,k,9.0,Duration,us,48\n");
    const char *faster = scratch_file("c.csv", DETAILS_HEADER "0,k,9.0,Duration,us,24\n");
    assert_contains(warnings_of(must_open(slower)), "counted at an assumed 1000 MHz");
    assert_status(run_command(WARPSCOPE, "diff", faster, slower, "--fail-above", "99", NULL), 1);
    assert_status(run_command(WARPSCOPE, "diff", faster, slower, "--fail-above", "101", NULL), 0);
}

static void test_contradiction(void)
{
    const Run *run =
        must_open(scratch_file("a.csv", "ID,Kernel Name,lts__t_sectors_srcunit_tex_op_read.sum,"
                                        "lts__t_sectors_srcunit_tex_op_read_lookup_hit.sum\n,,"
                                        "sector,sector\n0,k,1000,1010\n1,k,16,387\n"));
    assert_contains(warnings_of(run),
                    "launch 1 of k has 387 l2_read_hits but only 16 l2_read_sectors");
    g_assert_cmpfloat(counter(run, 1, "l2_read_misses"), ==, 0);
}

static void test_appended_exports(void)
{
    static const char *const texts[] = {
        DETAILS_HEADER CYCLES("5") DETAILS_HEADER CYCLES("7"),
        DETAILS_HEADER CYCLES("5") CYCLES("7"),
        HEADER(",") "\n,,byte,cycle,ns\n0,k,1,5,3\n" HEADER(
            ",") "\n,,byte,Kcycle,ns\n0,k,1,0.007,3\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        const Run *run = must_open(scratch_file("a.csv", texts[i]));
        g_assert_cmpuint(run->launches->len, ==, 2);
        g_assert_cmpfloat(counter(run, 1, "cycles"), ==, 7);
        assert_contains(warnings_of(run), "both are counted");
    }
}

static void test_against_simulation(void)
{
    const char *run = write_run_folder("transpose_padded:34460 other:100", 50000, NULL);
    const char *plot = scratch_path("error.svg");
    const Outcome *outcomes[] = {
        run_command(WARPSCOPE, "diff", run, RAW, "--correlation", plot, NULL),
        run_command(WARPSCOPE, "diff", RAW, run, NULL),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(outcomes); i++) {
        const char *out = outcomes[i]->out;
        assert_status(outcomes[i], 0);
        assert_contains(out, "The mean error in a kernel's cycles is 10%.");
        g_assert_true(
            g_regex_match_simple("transpose_padded +31,327 +34,460 +\\+10.0%", out, 0, 0));
        g_assert_true(
            g_regex_match_simple("warp_instructions +2,508,800 +68,920 +-97.3%", out, 0, 0));
        assert_contains(out, "only in run");
    }
    g_assert_true(g_file_test(plot, G_FILE_TEST_IS_REGULAR));
}

static void test_writing_text(void)
{
    static const char *const cases[][2] = {
        {"plain", "plain"},
        {"f<1, 2>", "\"f<1, 2>\""},
        {"say \"a\"", "\"say \"\"a\"\"\""},
        {"=1+1", "'=1+1"},
        {" @x", "' @x"},
        {"-a,b", "\"'-a,b\""},
        {"\t=1", "\"'\t=1\""},
        {"", ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GString) out = g_string_new("");
        csv_append_text(out, cases[i][0]);
        g_assert_cmpstr(out->str, ==, cases[i][1]);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
    g_test_add_func("/nsight/raw-page", test_raw_page);
    g_test_add_func("/nsight/details-page", test_details_page);
    g_test_add_func("/nsight/forms", test_forms);
    g_test_add_func("/nsight/utf16", test_utf16);
    g_test_add_func("/nsight/encodings", test_encodings);
    g_test_add_func("/nsight/faults", test_faults);
    g_test_add_func("/nsight/modes", test_modes);
    g_test_add_func("/nsight/percentages-of-peak", test_percentages_of_peak);
    g_test_add_func("/nsight/locales", test_locales);
    g_test_add_func("/nsight/durations", test_durations);
    g_test_add_func("/nsight/contradiction", test_contradiction);
    g_test_add_func("/nsight/appended-exports", test_appended_exports);
    g_test_add_func("/nsight/against-simulation", test_against_simulation);
    g_test_add_func("/csv/writing-text", test_writing_text);
    return g_test_run();
}
