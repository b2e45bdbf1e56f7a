/* kept_file.c: knows a file by its device and inode. */
#include "sim/base/kept_file.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Above the numbers that a program reuses first, and below 64, where Linux would pause to enlarge
 * the process's table. */
enum { FIRST_DESCRIPTOR = 48 };

static int move_up(int descriptor)
{
    int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, FIRST_DESCRIPTOR);
    if (moved < 0)
        return descriptor;
    close(descriptor);
    return moved;
}

static bool is_same_file(const KeptFile *file, int descriptor)
{
    struct stat status;
    return fstat(descriptor, &status) == 0 && status.st_dev == file->device &&
           status.st_ino == file->inode;
}

bool kept_file_adopt(KeptFile *file, int descriptor, const char *path)
{
    struct stat status;
    if (descriptor < 0 || fstat(descriptor, &status) != 0)
        return false;
    int flags = fcntl(descriptor, F_GETFL);
    *file = (KeptFile){g_strdup(path), move_up(descriptor), flags,
                       status.st_dev,  status.st_ino,       getpid()};
    return true;
}

int kept_file_descriptor(KeptFile *file)
{
    if (is_same_file(file, file->descriptor))
        return file->descriptor;
    errno = EBADF;
    if (getpid() != file->owner)
        return -1;
    int descriptor = open(file->path, file->flags | O_CLOEXEC);
    if (descriptor < 0)
        return -1;
    if (is_same_file(file, descriptor))
        return file->descriptor = move_up(descriptor);
    close(descriptor);
    errno = ESTALE;
    return -1;
}

bool kept_file_close(KeptFile *file)
{
    bool is_open = file->path && is_same_file(file, file->descriptor);
    g_clear_pointer(&file->path, g_free);
    return !is_open || close(file->descriptor) == 0;
}
