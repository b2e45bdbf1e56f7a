/* line_diff_test.c: lines matched across edits, and what changed on them. */
#include <math.h>

#include "logparse/analysis/source/line_diff.h"
#include "logparse/analysis/source/line_match.h"
#include "tests/viewer/opened.h"

static GPtrArray *lines_of(const char *text)
{
    g_autofree char **parts = g_strsplit(text, "|", -1);
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    for (char **part = parts; *part; part++)
        g_ptr_array_add(lines, *part);
    return lines;
}

static void test_matching(void)
{
    /* Before, after, and the partner of each line after. */
    static const char *const cases[][3] = {
        {"a();|b();|c();", "// new|a();|b();|c();", "0123"},
        {"a();|b();|c();", "a();|c();", "13"},
        {"if (x)|y = 1;", "if(x)|\t\ty=1;", "12"},
        {"f() {|sync();|}|g() {|sync();|}", "g() {|sync();|}|f() {|sync();|}", "456123"},
        {"{|tile[32][32];|}", "{|int unrelated = 0;|tile[32][33];|}", "1023"},
        {"{|out[y * n + x] = v;|}", "{|out[y * n] = 0;|out[y * n + x] = w;|}", "1023"},
        {"{|sum += a[i];|}", "{|__syncthreads();|}", "103"},
        {"x++;|x++;", "x++;|x++;|x++;", "120"},
        {"", "a();", "0"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GPtrArray) before = lines_of(cases[i][0]), after = lines_of(cases[i][1]);
        g_autofree unsigned *partners = line_match(before, after);
        g_autoptr(GString) found = g_string_new(NULL);
        for (unsigned line = 1; line <= after->len; line++)
            g_string_append_printf(found, "%u", partners[line]);
        g_assert_cmpstr(found->str, ==, cases[i][2]);
    }
}

/* The file is renamed, gains two lines at the top, and its store is edited and stalls less. */
static const char edit[] =
    "sed -i -e '1i // one\\n// two' -e 's/x \\* 32\\]/x]/' sources/main.cu; "
    "sed -i -e 's/main.cu,7/main.cu,9/; s/main.cu:7/main.cu:9/; s/main.cu,6/main.cu,8/' "
    "-e 's/main.cu,5/main.cu,7/; s/main.cu:5/main.cu:7/; s/,2640,/,40,/; /^stream/d' lines.csv; "
    "sed -i 's|/src/main.cu|/new/main.cu|g' lines.csv run.json";

static void test_edited_source(void)
{
    g_autoptr(Opened) before = opened_new(HANDMADE);
    g_autoptr(Opened) after = opened_new(altered_copy(HANDMADE, edit));
    g_autoptr(LineDiff) diff = line_diff_new(before->profile, after->profile, NULL, NULL, NULL);
    g_assert_cmpstr(diff->column, ==, "stall_cycles");
    g_assert_cmpuint(diff->changes->len, ==, 2);

    const LineChange *gone = &g_array_index(diff->changes, LineChange, 0);
    g_assert_true(place_equal(gone->before, (Place){"/src/stream.cu", 3}));
    g_assert_null(gone->after.file);
    g_assert_cmpfloat(gone->change, ==, -5000);

    const LineChange *store = &g_array_index(diff->changes, LineChange, 1);
    g_assert_true(place_equal(store->before, (Place){"/src/main.cu", 6}));
    g_assert_true(place_equal(store->after, (Place){"/new/main.cu", 8}));
    g_assert_true(store->edited);
    g_assert_cmpfloat(store->change, ==, -2600);

    g_autoptr(LineDiff) back = line_diff_new(after->profile, before->profile, NULL, NULL, NULL);
    g_assert_true(isnan(g_array_index(back->changes, LineChange, 0).change_pct));
}

static void test_gather(void)
{
    g_autoptr(Opened) before = opened_new(LEGACY("gather-l2-768k"));
    g_autoptr(Opened) after = opened_new(LEGACY("gather-l2-192k"));
    g_autoptr(LineDiff) diff =
        line_diff_new(before->profile, after->profile, NULL, "gather", "gather");
    const LineChange *largest = &g_array_index(diff->changes, LineChange, 0);
    g_assert_cmpstr(diff->column, ==, "latency");
    g_assert_cmpuint(largest->after.line, ==, profile_source_of(after->profile, 50).line);
    g_assert_cmpfloat_with_epsilon(largest->change_pct, 35.4, 0.1);

    g_autoptr(LineDiff) same =
        line_diff_new(before->profile, after->profile, "thread_instructions", NULL, NULL);
    g_assert_cmpuint(same->changes->len, ==, 0);
    g_autoptr(LineDiff) absent =
        line_diff_new(before->profile, after->profile, "stall_cycles", NULL, NULL);
    g_assert_null(absent->column);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/line-diff/matching", test_matching);
    g_test_add_func("/line-diff/edited-source", test_edited_source);
    g_test_add_func("/line-diff/gather", test_gather);
    return g_test_run();
}
