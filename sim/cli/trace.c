/* trace.c: `warpsim trace`. */
#include "sim/replay/trace.h"
#include "sim/base/error.h"
#include "sim/cli/commands.h"
#include "sim/cli/options.h"
#include "sim/replay/trace_writer.h"
#include "sim/runtime/process/console.h"

#include <stdlib.h>

int command_trace(char ***arguments, GError **error)
{
    g_autofree char *folder = NULL;
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &folder,
         "A new or empty folder for the trace (trace)", "DIR"},
        {0},
    };
    g_autoptr(GOptionContext) parser = g_option_context_new("RUN");
    g_option_context_set_summary(
        parser, "Writes a run that was made with --record as a trace for SST's balar: " TRACE_FILE
                ",\nits data files, and the kernels in " TRACE_PROGRAM
                ". Refuses a run that such a trace cannot hold.");
    g_option_context_set_description(parser, "Examples:\n"
                                             "  warpsim trace saxpy.run -o saxpy.trace\n");
    g_option_context_add_main_entries(parser, entries, NULL);
    if (!g_option_context_parse_strv(parser, arguments, error))
        return EXIT_USAGE;
    char **operands = options_operands(*arguments);
    if (g_strv_length(operands) != 1) {
        fail_input(error, "trace takes one recorded run; see `warpsim trace --help`");
        return EXIT_USAGE;
    }
    const char *output = folder ? folder : "trace";
    g_autoptr(Recording) recording = recording_open(*operands, error);
    if (!recording || !trace_write(recording, output, error))
        return (*error)->domain == G_FILE_ERROR ? EXIT_FAILURE : EXIT_USAGE;
    console_say("the trace is %s/" TRACE_FILE, output);
    return EXIT_SUCCESS;
}
