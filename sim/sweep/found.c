/* found.c: looks for a workload's files from its suite's folder. */
#include "sim/sweep/found.h"

#include "sim/replay/record.h"
#include "sim/replay/trace.h"
#include "sim/sweep/digest.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void found_clear(Found *found)
{
    free(found->directory);
    g_free(found->path);
    g_clear_pointer(&found->inputs, g_ptr_array_unref);
    g_free(found->digest);
}

static char *path_from(const char *folder, const char *path)
{
    path += g_str_has_prefix(path, "./") ? 2 : 0;
    return g_path_is_absolute(path) ? g_strdup(path) : g_build_filename(folder, path, NULL);
}

static bool find_directory(Found *found, const SweepFile *file, GError **error)
{
    const Listed *folder = &found->suite->folder;
    g_autofree char *base = g_path_get_dirname(file->path);
    g_autofree char *path = path_from(base, folder->words[0]);
    found->directory = realpath(path, NULL);
    return (found->directory && g_file_test(found->directory, G_FILE_TEST_IS_DIR)) ||
           fail_input(error, "%s: %s: there is no such folder",
                      folder->place ? folder->place : found->suite->place, path);
}

static bool find_program(Found *found, GError **error)
{
    const char *name = found->workload->words[0], *place = found->workload->place;
    g_autofree char *near = path_from(found->directory, name);
    found->is_source = g_str_has_suffix(name, ".cu");
    bool search = !strchr(name, '/') && !found->is_source && access(near, F_OK) != 0;
    found->path = search ? g_find_program_in_path(name) : g_strdup(near);
    if (!found->path || access(found->path, F_OK) != 0)
        return fail_input(error, "%s: there is no program %s%s", place, near,
                          search ? ", nor one of that name on PATH" : "");
    if (g_file_test(found->path, G_FILE_TEST_IS_DIR))
        return fail_input(error, "%s: %s is a folder; a recording takes `replay =`", place, near);
    return found->is_source || access(found->path, X_OK) == 0 ||
           fail_input(error, "%s: %s is not executable", place, near);
}

static bool find_recording(Found *found, GError **error)
{
    static const char *const NAMES[] = {RECORDING_FILE, TRACE_FILE};
    g_autofree char *path = path_from(found->directory, found->workload->words[0]);
    bool is_folder = g_file_test(path, G_FILE_TEST_IS_DIR);
    for (size_t i = 0; i < G_N_ELEMENTS(NAMES); i++) {
        g_free(found->path);
        found->path = g_build_filename(path, is_folder ? NAMES[i] : NULL, NULL);
        if (access(found->path, F_OK) == 0)
            return true;
    }
    return fail_input(error, "%s: %s: %s", found->workload->place, path,
                      is_folder ? "it holds no recording; `warpsim run --record` makes one"
                                : "there is no such recording");
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* What lies beside a trace of balar's: its data, and perhaps its kernels. */
static GPtrArray *files_of_trace(const Found *found)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *folder = g_path_get_dirname(found->path);
    bool is_trace = found->workload->is_recording && !g_str_has_suffix(found->path, ".zst");
    g_autoptr(GDir) listing = is_trace ? g_dir_open(folder, 0, NULL) : NULL;
    for (const char *name; listing && (name = g_dir_read_name(listing));)
        if (g_str_has_suffix(name, ".data") || g_str_equal(name, TRACE_PROGRAM))
            g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
    g_ptr_array_sort(paths, compare_paths);
    return paths;
}

/* Adds the digests of the paths from the index `first` on. */
static bool add_digests(GString *text, const GPtrArray *paths, unsigned first, GHashTable *digests,
                        const char *place, GError **error)
{
    for (unsigned i = first; i < paths->len; i++) {
        const char *digest = digest_file_once(digests, paths->pdata[i], error);
        if (!digest) {
            g_prefix_error(error, "%s: ", place);
            return false;
        }
        g_string_append(text, digest);
    }
    return true;
}

/* A program's arguments are never taken for inputs, as one may name a file that it writes. */
static bool digest_inputs(Found *found, GHashTable *digests, GError **error)
{
    const Workload *workload = found->workload;
    const char *second = workload->words[1];
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GPtrArray) data = files_of_trace(found);
    GPtrArray *inputs = found->inputs = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(inputs, g_strdup(found->path));
    if (workload->is_recording && second && *second != '-')
        g_ptr_array_add(inputs, path_from(found->directory, second));
    if (!add_digests(text, inputs, 0, digests, workload->place, error) ||
        !add_digests(text, data, 0, digests, workload->place, error))
        return false;
    unsigned own = inputs->len;
    for (char **input = found->suite->inputs.words; *input; input++)
        g_ptr_array_add(inputs, path_from(found->directory, *input));
    qsort(inputs->pdata + own, inputs->len - own, sizeof(char *), compare_paths);
    if (!add_digests(text, inputs, own, digests, found->suite->inputs.place, error))
        return false;
    found->digest = digest_text(text->str);
    return true;
}

bool found_fill(Found *found, const SweepFile *file, GHashTable *digests, GError **error)
{
    return find_directory(found, file, error) &&
           (found->workload->is_recording ? find_recording : find_program)(found, error) &&
           digest_inputs(found, digests, error);
}
