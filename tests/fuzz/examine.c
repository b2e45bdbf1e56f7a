#include "tests/fuzz/examine.h"

#include "logparse/read/open.h"
#include "visualizer/cli/command.h"

enum { DRAW_ONE_IN = 499 };

static void invoke(int (*run)(Invocation *, GError **), const char *const *arguments)
{
    const Command command = {.name = arguments[0], .run = run, .max_runs = ANY_NUMBER};
    Invocation call = {.command = &command, .arguments = (char **)arguments};
    g_autoptr(GError) error = NULL;
    int status = run(&call, &error);
    g_assert_true(error || status != STATUS_BAD_INPUT);
    g_assert_true(!error || error->domain != G_OPTION_ERROR);
    g_strfreev(call.paths);
}

#define INVOKE(name, ...) invoke(command_##name, (const char *[]){#name, __VA_ARGS__, NULL})

void examine_run(const char *path, size_t input_size)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Run) run = run_open(path, NULL, &error);
    if (!run) {
        g_assert_true(g_str_has_prefix(error->message, fuzz_folder()));
        return;
    }
    for (unsigned i = 1; i < run->samples->len; i++)
        g_assert_cmpfloat(run_sample(run, i - 1)->start, <=, run_sample(run, i)->start);

    /* Each command opens the run again, so an input gets only one. */
    switch (input_size % DRAW_ONE_IN == 0 ? -1 : (int)(input_size % 7)) {
    case 0:
        INVOKE(info, path, input_size % 2 ? "--json" : NULL);
        break;
    case 1:
        INVOKE(info, path, "--metrics", "--launches");
        break;
    case 2:
        INVOKE(lines, path, "--csv");
        break;
    case 3:
        INVOKE(diff, path, path, "--top", "0");
        break;
    case 4:
        INVOKE(export, path, "--format", "csv");
        break;
    case 5:
        INVOKE(export, path, "--format", "json");
        break;
    case 6:
        INVOKE(export, path, "--format", "perfetto");
        break;
    default:
        INVOKE(report, path, "-o", "-");
    }
}
