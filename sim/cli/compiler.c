/* compiler.c: finds nvcc, and runs it. */
#include "sim/cli/compiler.h"

#include "sim/base/error.h"
#include "sim/cli/child.h"

#include <unistd.h>

/* What CUDA 12 and 13 can both compile for. */
enum { OLDEST_ARCHITECTURE = 75, NEWEST_ARCHITECTURE = 90 };

char *compiler_find(void)
{
    /* The last is where `make` installs one if there is none. */
    g_autofree char *own = g_build_filename(g_get_user_data_dir(), "warpscope/cuda/bin/nvcc", NULL);
    const char *candidates[] = {g_getenv("NVCC"), "nvcc", "/usr/local/cuda/bin/nvcc", own};
    char *path = NULL;
    for (size_t i = 0; !path && i < G_N_ELEMENTS(candidates); i++)
        path = candidates[i] ? g_find_program_in_path(candidates[i]) : NULL;
    return path;
}

bool compiler_run(const char *nvcc, const char *source, unsigned compute_capability,
                  const char *executable, GError **error)
{
    g_autofree char *architecture = g_strdup_printf(
        "-arch=sm_%u", CLAMP(compute_capability, OLDEST_ARCHITECTURE, NEWEST_ARCHITECTURE));
    const char *command[] = {
        nvcc, "-O2",      "-std=c++17", architecture, "-lineinfo", "--extended-lambda",
        "-o", executable, source,       NULL};
    g_autofree char *folder = g_path_get_dirname(executable);
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "TMPDIR", folder, TRUE);
    int status;
    if (!child_run(nvcc, (char **)command, environment, STDERR_FILENO, &status, error))
        return false;
    if (status != 0)
        fail_input(error, "%s: nvcc could not compile it", source);
    return status == 0;
}
