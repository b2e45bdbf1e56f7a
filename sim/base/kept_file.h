/* kept_file.h: a file that the simulator keeps open inside someone else's process.
 *
 * A program may close every descriptor, ours too, and then get the same numbers for files of its
 * own. It may also run with stdout closed, and still print. So a kept file never has one of the
 * first numbers, and is checked before each use, and opened again if it was closed.
 */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

typedef struct kept_file {
    char *path;     /* NULL while there is no file */
    int descriptor; /* use kept_file_descriptor */
    int flags;
    dev_t device;
    ino_t inode;
    pid_t owner; /* a forked child that closes the file does not get it back */
} KeptFile;

/* Takes ownership of `descriptor`, which is open on the absolute `path`. If it is -1, returns false
 * and leaves errno alone. */
bool kept_file_adopt(KeptFile *file, int descriptor, const char *path);

/* The descriptor to use right now; or -1, with errno set, if the file cannot be found again. */
int kept_file_descriptor(KeptFile *file);

/* Does nothing if there is no file. Returns false, with errno set, if data was lost. */
bool kept_file_close(KeptFile *file);
