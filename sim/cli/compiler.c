/* compiler.c: finds nvcc, and runs it. */
#include "sim/cli/compiler.h"

#include "sim/base/error.h"
#include "sim/cli/child.h"
#include "sim/runtime/loader/toolkit.h"

#include <unistd.h>

/* What CUDA 12 and 13 can both compile for. */
enum { OLDEST_ARCHITECTURE = 75, NEWEST_ARCHITECTURE = 90 };

char *compiler_find(void)
{
    return toolkit_find("nvcc");
}

bool compiler_run(const char *nvcc, const char *source, unsigned compute_capability,
                  const char *executable, GError **error)
{
    g_autofree char *architecture = g_strdup_printf(
        "-arch=sm_%u", CLAMP(compute_capability, OLDEST_ARCHITECTURE, NEWEST_ARCHITECTURE));
    const char *command[] = {
        nvcc, "-O2",      "-std=c++17", architecture, "-lineinfo", "-g", "--extended-lambda",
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
