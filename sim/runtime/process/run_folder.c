/* run_folder.c: a process claims a folder with a flock(2) lock on the folder itself. */
#include "sim/runtime/process/run_folder.h"

#include "sim/base/error.h"
#include "sim/runtime/process/console.h"
#include "sim/stats/folder.h"
#include "sim/stats/run_files.h"
#include "sim/stats/run_reader.h"

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

char *run_folder_name_after(const char *program)
{
    g_autofree char *stem = g_path_get_basename(program);
    if (g_str_has_suffix(stem, ".cu") || g_str_has_suffix(stem, ".run"))
        *strrchr(stem, '.') = '\0';
    char *name = g_strconcat(stem, ".run", NULL);
    for (unsigned number = 2; g_file_test(name, G_FILE_TEST_EXISTS); number++) {
        g_free(name);
        name = g_strdup_printf("%s.%u.run", stem, number);
    }
    return name;
}

bool run_folder_hold_place(const char *run, GError **error)
{
    Folder folder;
    folder_init(&folder, run);
    folder_replace(&folder, MANIFEST_FILE, MANIFEST_PLACEHOLDER, strlen(MANIFEST_PLACEHOLDER));
    bool written = folder_check(&folder, error);
    folder_clear(&folder);
    return written;
}

int run_folder_lock(const char *folder, bool wait)
{
    int lock = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (lock < 0)
        return -1;
    /* Other errors come from file systems without locks, where one process can still run. */
    if (TEMP_FAILURE_RETRY(flock(lock, LOCK_EX | (wait ? 0 : LOCK_NB))) < 0 &&
        errno == EWOULDBLOCK) {
        close(lock);
        errno = EWOULDBLOCK;
        return -1;
    }
    return lock;
}

char *run_folder_claim(const char *run, KeptFile *lock, GError **error)
{
    for (unsigned number = 1;; number++) {
        g_autofree char *folder = run_folder_of_process(run, number);
        bool exists = mkdir(folder, 0777) == 0 || errno == EEXIST;
        bool locked = exists && kept_file_adopt(lock, run_folder_lock(folder, false), folder);
        if (!locked && errno != EWOULDBLOCK) {
            g_set_error(error, RUNTIME_ERROR, RUNTIME_ERROR_SYSTEM, "%s: %s", folder,
                        g_strerror(errno));
            return NULL;
        }
        if (locked && !run_folder_holds_run(folder))
            return g_steal_pointer(&folder);
        kept_file_close(lock);
    }
}

char *run_folder_status_path(const char *run)
{
    return g_build_filename(run, ".exit-status", NULL);
}

bool run_folder_expect_status(const char *run, GError **error)
{
    g_autofree char *path = run_folder_status_path(run);
    int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
    bool taken = file >= 0 && flock(file, LOCK_EX | LOCK_NB) < 0 && errno == EWOULDBLOCK;
    if (file >= 0 && !taken && ftruncate(file, 0) == 0 && write(file, "", 1) == 1)
        return true;
    g_set_error(error, RUNTIME_ERROR, RUNTIME_ERROR_SYSTEM, "%s: %s", run,
                taken ? "another run is being written there" : g_strerror(errno));
    close(file);
    return false;
}

bool run_folder_expects_status(const char *run)
{
    g_autofree char *path = run_folder_status_path(run);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

void run_folder_leave_status(const char *run, int status)
{
    g_autofree char *path = run_folder_status_path(run);
    int file = open(path, O_WRONLY | O_CLOEXEC | O_NOFOLLOW);
    if (file >= 0 && write(file, &(uint8_t){status}, 1) != 1)
        console_say("%s: %s", path, g_strerror(errno));
    close(file);
}

int run_folder_left_status(const char *run)
{
    g_autofree char *path = run_folder_status_path(run);
    g_autofree char *contents = NULL;
    return g_file_get_contents(path, &contents, NULL, NULL) ? (uint8_t)contents[0] : 0;
}

GStrv run_folder_left_warnings(const char *run)
{
    g_autofree char *path = run_folder_status_path(run);
    g_autoptr(GStrvBuilder) warnings = g_strv_builder_new();
    g_autofree char *contents = NULL;
    size_t size = 0;
    g_file_get_contents(path, &contents, &size, NULL);
    for (size_t at = 1; at < size; at += strlen(contents + at) + 1)
        g_strv_builder_add(warnings, contents + at);
    return g_strv_builder_end(warnings);
}

int run_folder_collect_status(const char *run)
{
    g_autofree char *path = run_folder_status_path(run);
    int status = run_folder_left_status(run);
    unlink(path);
    return status;
}
