/* What a user has stays, and a run is reported as it went, whatever the process and its files do.
 */
#include "tests/programs/run.h"

/* Runs a script in a new folder, with $w for warpsim, $v for warpscope and $scenes for the program.
 * It must reach its end: any command that fails stops it. */
static const Outcome *run_script(const char *script)
{
    g_autofree char *place = g_path_get_dirname(scratch_path("x"));
    const Outcome *outcome = run_command(
        "bash", "-c",
        formatted("w=$(realpath $1) v=$(realpath $2) scenes=$(realpath $3); cd $0; set -e\n"
                  "trap 'echo \"failed: $BASH_COMMAND\"' ERR\n"
                  "gives() { local s=0; \"${@:2}\" || s=$?; test $s = $1; }\n%s",
                  script),
        place, WARPSIM, WARPSCOPE, SCENES, NULL);
    assert_status(outcome, 0);
    return outcome;
}

static void test_failed_start_keeps_the_earlier_run(void)
{
    const Outcome *outcome = run_script(
        "$w run --record -o a.run sh -c \"$scenes alternate; $scenes alternate\"\n"
        "cp -r a.run before; echo '#error no' >bad.cu; echo '#!/absent' >broken; chmod +x broken\n"
        "gives 2 $w run --overwrite -o a.run bad.cu; diff -r before a.run\n"
        "gives 2 $w run --overwrite -o a.run ./broken; diff -r before a.run\n"
        "gives 1 $w run --overwrite -o a.run false; diff -r before a.run\n"
        "gives 137 $w run --overwrite -o a.run sh -c 'kill -9 $PPID'\n"
        "gives 1 $w run --overwrite -o a.run false; diff -r before a.run\n"
        "gives 2 $w run -o new.run bad.cu; test ! -e new.run");
    assert_contains(outcome->err, "so the earlier run stays in a.run");
}

static void test_only_our_files_are_removed(void)
{
    const Outcome *outcome = run_script(
        "$w run --record -o a.run sh -c \"$scenes alternate; $scenes alternate\" >/dev/null\n"
        "mkdir a.run/process-notes; touch a.run/{sources,process-2,process-notes}/mine\n"
        "$w run --overwrite -o a.run true\n"
        "find a.run -mindepth 2 | LC_ALL=C sort; test ! -e a.run/recording.zst\n"
        "mkdir other; echo '{\"mine\": 1}' >other/run.json\n"
        "gives 2 $w run --overwrite -o other true; grep -q mine other/run.json");
    g_assert_cmpstr(outcome->out, ==,
                    "a.run/process-2/mine\na.run/process-notes/mine\na.run/sources/mine\n");
}

static void test_sources_in_use_or_edited_stay(void)
{
    run_script("$w run -o a.run $scenes alternate; copy=a.run/sources/scenes.cu\n"
               "$w run --overwrite -o a.run sh -c \"test -s $copy && $scenes alternate\" $copy\n"
               "echo mine >$copy; touch -d tomorrow $copy\n"
               "for again in 1 2; do\n"
               "  $w run --overwrite -o a.run $scenes alternate; test $(cat $copy) = mine\n"
               "  grep -q '\"sources/scenes.cu.2/scenes.cu\"' a.run/run.json\n"
               "done");
}

/* The source lies in the run that it replaces, and every path is one that a shell would expand. */
static void test_paths_stay_text(void)
{
    const Outcome *outcome = run_script(
        "odd='$(touch MARK)`touch MARK`\"'\\'', x'; mkdir \"$odd\"; cd \"$odd\"\n"
        "$w run -o \"$odd\" true; mkdir \"$odd/sources\"; source=\"$odd/sources/${odd//\\\"}.cu\"\n"
        "echo '__global__ void store(int *p) { *p = 1; }' >\"$odd/sources/k.h\"\n"
        "echo '#include \"k.h\"\n"
        "int main() { int *p; cudaMalloc(&p, 4); store<<<1, 1>>>(p); }' >\"$source\"\n"
        "TMPDIR=$PWD $w run --overwrite -o \"$odd\" \"$source\"\n"
        "test -s \"$source\"; test -z \"$(find .. -name MARK)\"; $v lines \"$odd\"");
    assert_contains(outcome->out, "*p = 1;");
}

static void test_closed_streams(void)
{
    run_script("$w run -o open.run $scenes alternate\n"
               "$w run -o closed.run $scenes alternate <&- >&- 2>&-; diff -r open.run closed.run\n"
               "$w run -o inner.run sh -c \"$scenes alternate <&- >&- 2>&-\"\n"
               "diff -r -x run.json open.run inner.run; grep -q '\"complete\"' inner.run/run.json\n"
               "head -2 open.run/lines.csv >closed.run/lines.csv\n"
               "$v report closed.run -o page.html <&- >&- 2>&-\n"
               "gives 1 grep 'warpscope: warning' page.html");
}

static void test_program_closes_our_files(void)
{
    const Outcome *outcome =
        run_script("$w run --record -o a.run $scenes closes_files; test -z \"$(cat own-*)\"\n"
                   "$w replay a.run -o b.run; diff a.run/lines.csv b.run/lines.csv\n"
                   "cmp a.run/intervals.log.gz b.run/intervals.log.gz\n"
                   "test $(grep -c '\"kind\": \"memset\"' a.run/run.json) = 2; $v info a.run");
    assert_contains(outcome->out, "complete");
    g_assert_null(strstr(outcome->out, "incomplete"));
}

static void test_nothing_reads_stderr(void)
{
    run_script("exec 3> >(true); wait $!\n"
               "env --default-signal=PIPE $w run --record -o a.run $scenes alternate 2>&3\n"
               "env --default-signal=PIPE $w replay a.run -o b.run 2>&3\n"
               "test $(cat ?.run/run.json | grep -c '\"status\": \"complete\"') = 2");
}

static void test_true_causes(void)
{
    const Outcome *outcome =
        run_script("for words in 'gpus h100' gpus --version; do\n"
                   "  gives 1 $w $words >/dev/full 2>said; grep 'output: No space left' said\n"
                   "done; gives 1 $w run --help >/dev/full\n"
                   "gives 1 $w run -o a.run sh -c \"$scenes alternate; rm -r a.run\"");
    assert_contains(outcome->err, "a.run: the run is lost: its files were removed or moved");
    g_assert_null(strstr(outcome->err, "no work"));
}

/* A limit on the size of files stands for the disk, as it needs no privilege. */
static void test_full_disk_keeps_the_earlier_file(void)
{
    const Outcome *outcome = run_script(
        "$w run -o a.run $scenes alternate; mkdir out\n"
        "for job in 'export --format csv:a.csv' plot:a.svg report:a.html; do\n"
        "  file=out/${job#*:}; echo earlier >$file; chmod 600 $file\n"
        "  (ulimit -f 1; gives 2 $v ${job%:*} a.run -o $file); test $(cat $file) = earlier\n"
        "done; test $(ls -A out | wc -l) = 3\n"
        "ln -s out/a.csv link.csv; $v export --format csv a.run -o link.csv; test -L link.csv\n"
        "test $(stat -c %a out/a.csv) = 600; $v export --format csv a.run | cmp - out/a.csv");
    assert_contains(outcome->err, "out/a.csv: File too large");
}

static void test_rows_are_missing(void)
{
    run_script(
        "$w run -o a.run $scenes alternate; $v info a.run 2>said; test ! -s said\n"
        "zcat a.run/launch_lines.csv.gz | head -n -1 | gzip >cut\n"
        "mv cut a.run/launch_lines.csv.gz; $v lines a.run --launch 0\n"
        "gives 2 $v lines a.run --launch 1 2>said; grep 'rows of launch 1 are missing' said\n"
        "sed -i '$d' a.run/lines.csv\n"
        "for command in info lines 'diff a.run' 'report -o page.html'; do\n"
        "  $v $command a.run 2>said; grep 'lines.csv: the file is cut short' said\n"
        "done");
}

static void test_host_threads_are_warned_of(void)
{
    const json_t *none = json_object_get(simulate(SCENES, "alternate", NULL).manifest, "warnings");
    g_assert_cmpuint(json_array_size(none), ==, 0);
    const json_t *one = json_object_get(simulate(SCENES, "two_threads", NULL).manifest, "warnings");
    g_assert_cmpuint(json_array_size(one), ==, 1);
    assert_contains(json_string_value(json_array_get(one, 0)), "several host threads use the GPU");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/overwrite/failed-start", test_failed_start_keeps_the_earlier_run);
    g_test_add_func("/overwrite/only-our-files", test_only_our_files_are_removed);
    g_test_add_func("/overwrite/sources", test_sources_in_use_or_edited_stay);
    g_test_add_func("/paths/stay-text", test_paths_stay_text);
    g_test_add_func("/streams/closed", test_closed_streams);
    g_test_add_func("/streams/closed-by-the-program", test_program_closes_our_files);
    g_test_add_func("/streams/unread", test_nothing_reads_stderr);
    g_test_add_func("/report/true-causes", test_true_causes);
    g_test_add_func("/report/host-threads", test_host_threads_are_warned_of);
    g_test_add_func("/viewer/full-disk", test_full_disk_keeps_the_earlier_file);
    g_test_add_func("/viewer/rows-missing", test_rows_are_missing);
    return g_test_run();
}
