/* untrusted_file.c: opens without following a link or blocking on a pipe, and then checks the type
 * of the open file. */
#include "sim/replay/untrusted_file.h"

#include "sim/base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static int open_plain(const char *path, GError **error)
{
    int file = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    struct stat status;
    if (file >= 0 && fstat(file, &status) == 0 && S_ISREG(status.st_mode))
        return file;
    const char *cause = file >= 0        ? "it is not a regular file"
                        : errno == ELOOP ? "it is a symbolic link, and those are not followed"
                                         : g_strerror(errno);
    g_set_error(error, RUNTIME_ERROR, RUNTIME_ERROR_INPUT, "%s: %s", path, cause);
    if (file >= 0)
        close(file);
    return -1;
}

bool untrusted_file_check(const char *path, GError **error)
{
    int file = open_plain(path, error);
    return file >= 0 && close(file) == 0;
}

GBytes *untrusted_file_map(const char *path, GError **error)
{
    int file = open_plain(path, error);
    if (file < 0)
        return NULL;
    g_autoptr(GMappedFile) mapped = g_mapped_file_new_from_fd(file, FALSE, error);
    close(file);
    if (!mapped)
        g_prefix_error(error, "%s: ", path);
    return mapped ? g_mapped_file_get_bytes(mapped) : NULL;
}

GBytes *untrusted_file_map_in(const char *folder, const char *name, GError **error)
{
    if (strchr(name, '/'))
        return fail_input_null(error, "%s: this is a path, and only files directly in %s are read",
                               name, folder);
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return untrusted_file_map(path, error);
}
