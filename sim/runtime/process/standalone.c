/* standalone.c: a process learns its own command from /proc. */
#include "sim/runtime/process/standalone.h"

#include "sim/base/error.h"
#include "sim/config/gpgpusim.h"
#include "sim/config/load.h"
#include "sim/gpu/gpu.h"
#include "sim/runtime/process/console.h"
#include "sim/runtime/process/run_folder.h"

#include <errno.h>
#include <string.h>

static char **own_command(void)
{
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_autofree char *words = NULL;
    size_t size = 0;
    if (!g_file_get_contents("/proc/self/cmdline", &words, &size, NULL) || size == 0)
        g_strv_builder_add(command, program_invocation_name);
    for (size_t at = 0; at < size; at += strlen(words + at) + 1)
        g_strv_builder_add(command, words + at);
    return g_strv_builder_end(command);
}

Settings *settings_default(Config *config)
{
    Settings *settings = g_new(Settings, 1);
    *settings = (Settings){.config = config,
                           .time_only = g_new0(char *, 1),
                           .ideals = g_new0(char *, 1),
                           .interval = DEFAULT_INTERVAL,
                           .threads = 1,
                           .vector_path = vector_path_best()};
    return settings;
}

void settings_take_gpgpusim(Settings *settings)
{
    const GpgpusimSettings *gpgpusim = settings->config->gpgpusim;
    if (!gpgpusim)
        return;
    settings->functional |= gpgpusim->functional;
    settings->flush_caches |= gpgpusim->flush_caches;
    if (gpgpusim->interval)
        settings->interval = gpgpusim->interval;
    if (gpgpusim->max_cycles)
        settings->max_cycles = gpgpusim->max_cycles;
    if (gpgpusim->remarks)
        console_warn("%s", gpgpusim->remarks);
}

static void choose_folder(Settings *settings)
{
    g_autofree char *name = run_folder_name_after(settings->command[0]);
    g_free(settings->folder);
    settings->folder = g_canonicalize_filename(name, NULL);
}

Settings *settings_standalone(GError **error)
{
    if (!g_file_test(GPGPUSIM_CONFIG, G_FILE_TEST_EXISTS)) {
        g_set_error(error, RUNTIME_ERROR, RUNTIME_ERROR_INPUT,
                    "this is the simulator's CUDA library: start the program with `warpsim run`, "
                    "or put a " GPGPUSIM_CONFIG " in the working directory");
        return NULL;
    }
    g_autoptr(GError) cause = NULL;
    g_autoptr(Config) config = config_load(GPGPUSIM_CONFIG, &cause);
    if (!config || !gpu_check_config(config, &cause)) {
        g_set_error_literal(error, RUNTIME_ERROR, RUNTIME_ERROR_INPUT, cause->message);
        return NULL;
    }
    Settings *settings = settings_default(g_steal_pointer(&config));
    settings->as_gpgpusim = true;
    settings->command = own_command();
    choose_folder(settings);
    settings_take_gpgpusim(settings);
    return settings;
}

void settings_name_after(Settings *settings, const char *program)
{
    g_strfreev(settings->command);
    settings->command = g_strdupv((char *[]){(char *)program, NULL});
    choose_folder(settings);
}
