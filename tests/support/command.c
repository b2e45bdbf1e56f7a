#include "tests/support/command.h"

#include <ftw.h>
#include <stdio.h>
#include <sys/wait.h>

static void free_outcome(void *data)
{
    Outcome *outcome = data;
    g_free(outcome->out);
    g_free(outcome->err);
    g_free(outcome);
}

const Outcome *run_argv(const char *const *argv)
{
    Outcome *outcome = g_new0(Outcome, 1);
    g_autoptr(GError) error = NULL;
    int wait_status = 0;
    g_spawn_sync(NULL, (char **)argv, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &outcome->out,
                 &outcome->err, &wait_status, &error);
    g_assert_no_error(error);
    outcome->status =
        WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) : 128 + WTERMSIG(wait_status);
    g_test_queue_destroy(free_outcome, outcome);
    return outcome;
}

const Outcome *run_command(const char *program, ...)
{
    g_autoptr(GPtrArray) argv = g_ptr_array_new();
    va_list words;
    va_start(words, program);
    for (const char *word = program; word; word = va_arg(words, const char *))
        g_ptr_array_add(argv, (char *)word);
    va_end(words);
    g_ptr_array_add(argv, NULL);
    return run_argv((const char *const *)argv->pdata);
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *info,
                        G_GNUC_UNUSED int type, G_GNUC_UNUSED struct FTW *walk)
{
    return remove(path);
}

static void remove_tree(void *folder)
{
    nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    g_free(folder);
}

const char *scratch_path(const char *name)
{
    char *folder = g_dir_make_tmp("warpscope-test-XXXXXX", NULL);
    g_assert_nonnull(folder);
    g_test_queue_destroy(remove_tree, folder);
    char *path = g_build_filename(folder, name, NULL);
    g_test_queue_free(path);
    return path;
}

const char *scratch_file(const char *name, const char *text)
{
    const char *path = scratch_path(name);
    g_assert_true(g_file_set_contents(path, text, -1, NULL));
    return path;
}

const char *formatted(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_test_queue_free(text);
    return text;
}
