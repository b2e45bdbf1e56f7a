/* mismatch_test.c: a known mismatch passes only as it was pinned, and excuses nothing else. */
#include "tests/support/command.h"
#include "tests/support/hardware.h"

static void test_only_as_pinned(void)
{
    const char *path = scratch_file("program.expected", "a 1\nb 2\n");
    const KnownMismatch known[] = {
        {"another file", "a 1", "a 5", "elsewhere"}, {path, "b 2", "b 3", "rounding"}, {0}};
    static const char *const cases[][2] = {
        {"a 1\nb 3\n", ""},
        {"a 1\nb 2\n", "\"b 2\" is right now: remove its known mismatch\n"},
        {"a 1\nb 4\n", "got \"b 4\", but the known mismatch is \"b 3\" (rounding)\n"},
        {"a 5\nb 3\n", "got \"a 5\", but the H100 gave \"a 1\"\n"},
        {"a 1\n", "got 1 lines, but the H100 gave 2\n"},
        {"a 1\nb 3\nc 4\n", "got 3 lines, but the H100 gave 2\n"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *faults = hardware_compare(path, cases[i][0], known);
        g_assert_cmpstr(faults, ==, cases[i][1]);
    }
}

static void test_case_cannot_be_dropped(void)
{
    const char *path = scratch_file("program.expected", "a 1\n");
    g_autofree char *faults =
        hardware_compare(path, "a 1\n", (KnownMismatch[]){{path, "b 2", "b 3", "rounding"}, {0}});
    g_assert_cmpstr(faults, ==, "the known mismatch's line \"b 2\" is not in the file\n");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/mismatch/only-as-pinned", test_only_as_pinned);
    g_test_add_func("/mismatch/case-cannot-be-dropped", test_case_cannot_be_dropped);
    return g_test_run();
}
