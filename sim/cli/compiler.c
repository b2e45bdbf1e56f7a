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

/* sm_90a is sm_90 with wgmma and setmaxnreg. Its shorthand, -arch=sm_90a, would compile for plain
 * sm_90 too, and so refuse those. */
static char *architecture_flag(unsigned compute_capability)
{
    if (compute_capability == 90)
        return g_strdup("-gencode=arch=compute_90a,code=[sm_90a,compute_90a]");
    return g_strdup_printf("-arch=sm_%u",
                           CLAMP(compute_capability, OLDEST_ARCHITECTURE, NEWEST_ARCHITECTURE));
}

bool compiler_run(const char *nvcc, const char *source, unsigned compute_capability,
                  const char *executable, GError **error)
{
    g_autofree char *architecture = architecture_flag(compute_capability);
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
