/* output.c: warpsim outlives the program, so it can finish the folder however the program ends. */
#include "sim/cli/output.h"

#include "sim/base/error.h"
#include "sim/cli/earlier_run.h"
#include "sim/runtime/process/console.h"
#include "sim/runtime/process/run_folder.h"
#include "sim/stats/recorder.h"
#include "sim/stats/run_files.h"
#include "sim/stats/run_reader.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static bool is_unused(const char *path)
{
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    return folder ? !g_dir_read_name(folder) : !g_file_test(path, G_FILE_TEST_EXISTS);
}

/* Why the folder cannot be used, or NULL. */
static const char *why_unusable(const char *path, bool overwrite)
{
    if (is_unused(path))
        return NULL;
    bool is_ours = run_folder_holds_run(path) && earlier_run_recognize(path);
    if (!is_ours && !run_folder_expects_status(path))
        return "it exists, and is not a run folder";
    int lock = run_folder_lock(path, false);
    if (lock < 0)
        return errno == EWOULDBLOCK ? "another run is being written there" : g_strerror(errno);
    close(lock);
    return overwrite ? NULL : "there is a run there already; --overwrite replaces it";
}

char *output_choose(const char *wanted, const char *program, bool overwrite, GError **error)
{
    g_autofree char *path = wanted ? g_strdup(wanted) : run_folder_name_after(program);
    const char *cause = *path ? why_unusable(path, overwrite) : "a run folder needs a name";
    if (!cause)
        return g_canonicalize_filename(path, NULL);
    fail_input(error, "%s: %s", path, cause);
    return NULL;
}

bool output_reserve(const Settings *settings, GError **error)
{
    if (g_mkdir_with_parents(settings->folder, 0777) != 0)
        return fail_errno(error, settings->folder);
    return run_folder_expect_status(settings->folder, error);
}

bool output_start(const Settings *settings, GError **error)
{
    if (earlier_run_set_aside(settings->folder, settings->command, error) &&
        run_folder_hold_place(settings->folder, error))
        return true;
    output_abandon(settings);
    return false;
}

bool output_open(const Settings *settings, GError **error)
{
    return output_reserve(settings, error) && output_start(settings, error);
}

void output_abandon(const Settings *settings)
{
    const char *folder = settings->folder;
    if (!run_folder_holds_run(folder)) {
        g_autofree char *placeholder = g_build_filename(folder, MANIFEST_FILE, NULL);
        unlink(placeholder);
        earlier_run_restore(folder, NULL);
    }
    run_folder_collect_status(folder);
    rmdir(folder);
}

static bool write_empty_run(const Settings *settings, const char *failure, GError **error)
{
    Recorder *recorder =
        recorder_new(settings->folder, settings->config, (const char *const *)settings->command,
                     settings->interval, error);
    return recorder && recorder_finish(recorder, failure, error);
}

/* A path as the user would write it from the working directory. */
static const char *shortened(const char *path)
{
    g_autofree char *here = g_get_current_dir();
    size_t length = strlen(here);
    return g_str_has_prefix(path, here) && path[length] == '/' ? path + length + 1 : path;
}

static bool close_runs(const Settings *settings, const char *ending, bool succeeded, GError **error)
{
    g_autofree char *failure =
        g_strdup_printf("a process ended without finishing its run; %s", ending);
    unsigned processes = 0;
    for (;; processes++) {
        g_autofree char *folder = run_folder_of_process(settings->folder, processes + 1);
        int lock = run_folder_lock(folder, true);
        bool used = run_folder_holds_run(folder);
        bool closed = !used || recorder_mark_failed(folder, failure, error);
        close(lock);
        if (!closed)
            return false;
        if (!used)
            break;
    }
    const char *name = shortened(settings->folder);
    /* A process that left a status could not start its run, and has already printed why. */
    if (processes == 0 && run_folder_left_status(settings->folder))
        return write_empty_run(settings, "the simulator could not start", NULL);
    if (processes == 0) {
        console_say("the program gave the GPU no work, so the run in %s is empty", name);
        return write_empty_run(settings, succeeded ? NULL : ending, error);
    }
    if (processes == 1)
        console_say("the run is in %s", name);
    else
        console_say("%u processes used the GPU: the first one's run is in %s, and the others' are "
                    "in %s/process-N",
                    processes, name, name);
    return true;
}

/* Every process's run gets warpsim's own warnings, and the first gets those of all processes. */
static bool keep_warnings(const char *run, GError **error)
{
    g_auto(GStrv) own = console_warnings();
    for (unsigned process = 1;; process++) {
        g_autofree char *folder = run_folder_of_process(run, process);
        if (!run_folder_holds_run(folder))
            break;
        if (!recorder_amend_warnings(folder, own, error))
            return false;
    }
    g_auto(GStrv) left = run_folder_left_warnings(run);
    return !run_folder_holds_run(run) || recorder_amend_warnings(run, left, error);
}

bool output_close(const Settings *settings, const char *ending, bool succeeded, GError **error)
{
    const char *folder = settings->folder;
    g_autofree char *manifest = g_build_filename(folder, MANIFEST_FILE, NULL);
    /* A process that is still running may be about to start the first run. */
    close(run_folder_lock(folder, true));
    if (!g_file_test(manifest, G_FILE_TEST_EXISTS))
        return fail_input(error,
                          "%s: the run is lost: its files were removed or moved while it ran",
                          shortened(folder));
    bool failed = !succeeded || run_folder_left_status(folder);
    if (failed && !run_folder_holds_run(folder) && earlier_run_is_set_aside(folder)) {
        console_say(
            "the program failed before it gave the GPU work, so the earlier run stays in %s",
            shortened(folder));
        return earlier_run_restore(folder, error);
    }
    return close_runs(settings, ending, succeeded, error) && earlier_run_discard(folder, error) &&
           keep_warnings(folder, error);
}
