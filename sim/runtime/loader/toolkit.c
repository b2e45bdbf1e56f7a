/* toolkit.c: tries each folder in turn. */
#include "sim/runtime/loader/toolkit.h"

#include <glib.h>

static char *find_in(const char *prefix, const char *folder, const char *program)
{
    if (!prefix)
        return NULL;
    g_autofree char *path = g_build_filename(prefix, folder, program, NULL);
    return g_find_program_in_path(path);
}

char *toolkit_find(const char *program)
{
    g_autofree char *nvcc = g_getenv("NVCC") ? g_find_program_in_path(g_getenv("NVCC")) : NULL;
    if (nvcc && g_str_equal(program, "nvcc"))
        return g_steal_pointer(&nvcc);
    g_autofree char *nvcc_folder = nvcc ? g_path_get_dirname(nvcc) : NULL;
    char *path = find_in(nvcc_folder, "", program);
    path = path ? path : g_find_program_in_path(program);
    path = path ? path : find_in("/usr/local/cuda", "bin", program);
    path = path ? path : find_in(g_getenv("CUDA_PREFIX"), "bin", program);
    return path ? path : find_in(g_get_user_data_dir(), "warpscope/cuda/bin", program);
}
