/* layers_test.c: tools/check-layers passes the tree, and names each kind of breach in a small one.
 */
#include "tests/support/command.h"

/* Runs the check in a new tree, after these shell commands have added to it. */
static const Outcome *check_tree(const char *commands)
{
    g_autofree char *tool = g_canonicalize_filename("tools/check-layers", NULL);
    g_autofree char *script =
        g_strconcat("cd \"$1\"; mkdir -p sim/base sim/sm logparse/base visualizer/cli;"
                    "echo | tee sim/base/low.h sim/sm/high.h logparse/base/text.h;",
                    commands, "; \"$0\"", NULL);
    return run_command("sh", "-ec", script, tool, scratch_path(""), NULL);
}

static void test_project_passes(void)
{
    assert_status(run_command("tools/check-layers", NULL), 0);
}

static void test_what_is_allowed(void)
{
    assert_status(check_tree("echo '#include \"sim/base/low.h\"' > sim/sm/high.c;"
                             "echo 'typedef struct run Run;' > sim/base/low.h;"
                             "printf 'struct run {\\n};\\n' > sim/base/low.c;"
                             "echo 'typedef int Run;' > logparse/base/text.h;"
                             "for i in $(seq 19); do echo | tee sim/sm/m$i.c sim/sm/m$i.h; done"),
                  0);
}

static const struct breach {
    const char *name, *commands, *message;
} BREACHES[] = {
    {"upward", "echo '#include \"sim/sm/high.h\"' > sim/base/low.c",
     "sim/base/low.c:1: sim/base may not include from sim/sm"},
    {"other-program", "echo '#include \"sim/base/low.h\"' > logparse/base/text.c",
     "logparse/base/text.c:1: sim/base/low.h is in none of this program's folders"},
    {"new-folder", "mkdir sim/sm/extra; echo > sim/sm/extra/a.c", "its folder has no place"},
    {"include-cycle",
     "echo '#include \"sim/sm/b.h\"' > sim/sm/a.c; echo '#include \"sim/sm/a.h\"' > sim/sm/b.c",
     "sim/sm/b.c:1 includes sim/sm/a.h"},
    {"call-cycle",
     "printf 'void a(void)\\n{\\n    b();\\n}\\n' > sim/sm/a.c;"
     "printf 'void b(void)\\n{\\n    a();\\n}\\n' > sim/sm/b.c",
     "sim/sm/b.c:3 calls a"},
    {"type-twice",
     "printf 'typedef struct {\\n    int a;\\n} Row;\\n' > sim/base/low.c;"
     "echo 'typedef enum { ONE } Row;' > sim/sm/high.c",
     "sim/sm/high.c:1: the type Row is defined at sim/base/low.c:3 too"},
    {"crowded", "for i in $(seq 20); do echo > sim/sm/m$i.c; done", "sim/sm: it has 21 modules"},
};

static void test_breach(const void *data)
{
    const struct breach *breach = data;
    const Outcome *outcome = check_tree(breach->commands);
    assert_status(outcome, 1);
    assert_contains(outcome->err, breach->message);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/layers/project", test_project_passes);
    g_test_add_func("/layers/allowed", test_what_is_allowed);
    for (size_t i = 0; i < G_N_ELEMENTS(BREACHES); i++) {
        g_autofree char *path = g_strconcat("/layers/", BREACHES[i].name, NULL);
        g_test_add_data_func(path, &BREACHES[i], test_breach);
    }
    return g_test_run();
}
