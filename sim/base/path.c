/* path.c: joins paths, and removes trees. */
#include "sim/base/path.h"

#include "sim/base/error.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_OPEN_FOLDERS = 16 };

char *path_beside(const char *file, const char *path)
{
    g_autofree char *folder = g_path_get_dirname(file);
    bool as_written = g_path_is_absolute(path) || g_str_equal(folder, ".");
    return as_written ? g_strdup(path) : g_build_filename(folder, path, NULL);
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status,
                        G_GNUC_UNUSED int type, G_GNUC_UNUSED struct FTW *place)
{
    return remove(path);
}

bool path_remove_tree(const char *path, GError **error)
{
    return nftw(path, remove_entry, MAX_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS) == 0 ||
           errno == ENOENT || fail_errno(error, path);
}

bool path_is_inside(const char *path, const char *folder)
{
    g_autofree char *real_path = realpath(path, NULL), *real_folder = realpath(folder, NULL);
    if (!real_path || !real_folder)
        return false;
    g_autofree char *inner = g_strconcat(real_path, "/", NULL);
    g_autofree char *outer = g_strconcat(real_folder, "/", NULL);
    return g_str_has_prefix(inner, outer);
}
