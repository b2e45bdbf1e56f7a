/* recorder.c: hands each report to the files that hold it, and keeps the PTX and the sources. */
#include "sim/stats/recorder.h"

#include "sim/stats/manifest.h"
#include "sim/stats/summary.h"
#include "sim/stats/writer.h"

struct recorder {
    Folder folder;
    Manifest *manifest;
    LogWriter *writer;
    Summary *summary;
    LaunchWatcher *watcher; /* or NULL */
    void *watcher_user;

    OutputFile ptx;
    uint32_t ptx_lines;
    GHashTable *modules; /* the lines before each module, by its text's checksum */

    SourceReader source_reader;
    GHashTable *source_paths; /* a set of those asked for */
    GHashTable *source_names; /* how many copies have each file name */
};

static GHashTable *string_table_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

Recorder *recorder_new(const char *folder, const Config *config, const char *const *command,
                       Cycle interval, GError **error)
{
    Recorder *recorder = g_new0(Recorder, 1);
    folder_init(&recorder->folder, folder);
    recorder->ptx = file_create(&recorder->folder, "program.ptx");
    recorder->writer = writer_new(&recorder->folder, config);
    recorder->manifest = manifest_new(&recorder->folder, config, command, interval);
    recorder->summary = summary_new(config);
    recorder->modules = string_table_new();
    recorder->source_reader.read = source_read_file;
    recorder->source_paths = string_table_new();
    recorder->source_names = string_table_new();
    if (recorder_check(recorder, NULL))
        return recorder;
    recorder_finish(recorder, NULL, error);
    return NULL;
}

uint32_t recorder_add_ptx(Recorder *recorder, const char *text)
{
    size_t length = strlen(text);
    g_autofree char *checksum = g_compute_checksum_for_string(G_CHECKSUM_MD5, text, length);
    void *known;
    if (g_hash_table_lookup_extended(recorder->modules, checksum, NULL, &known))
        return GPOINTER_TO_UINT(known);

    uint32_t before = recorder->ptx_lines;
    g_hash_table_insert(recorder->modules, g_steal_pointer(&checksum), GUINT_TO_POINTER(before));
    file_append(&recorder->ptx, text, length);
    for (const char *end = strchr(text, '\n'); end; end = strchr(end + 1, '\n'))
        recorder->ptx_lines++;
    if (!g_str_has_suffix(text, "\n")) {
        file_append(&recorder->ptx, "\n", 1);
        recorder->ptx_lines++;
    }
    return before;
}

/* "sources/NAME", or "sources/NAME.2/NAME" for a second file of that name. */
static char *name_copy(Recorder *recorder, const char *path)
{
    g_autofree char *base = g_path_get_basename(path);
    char *name = g_utf8_make_valid(base, -1);
    unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(recorder->source_names, name)) + 1;
    char *copy = count == 1 ? g_strdup_printf("sources/%s", name)
                            : g_strdup_printf("sources/%s.%u/%s", name, count, name);
    g_hash_table_insert(recorder->source_names, name, GUINT_TO_POINTER(count));
    return copy;
}

GBytes *source_read_file(void *unused G_GNUC_UNUSED, const char *path)
{
    char *text;
    size_t length;
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
        !g_file_get_contents(path, &text, &length, NULL))
        return NULL;
    return g_bytes_new_take(text, length);
}

void recorder_read_sources(Recorder *recorder, SourceReader reader)
{
    recorder->source_reader = reader;
}

void recorder_add_source(Recorder *recorder, const char *path)
{
    if (g_hash_table_contains(recorder->source_paths, path))
        return;
    g_hash_table_add(recorder->source_paths, g_strdup(path));
    g_autoptr(GBytes) text = recorder->source_reader.read(recorder->source_reader.user, path);
    if (!text)
        return;
    g_autofree char *copy = name_copy(recorder, path);
    folder_replace(&recorder->folder, copy, g_bytes_get_data(text, NULL), g_bytes_get_size(text));
    manifest_add_source(recorder->manifest, path, copy);
}

void recorder_add_sample(Recorder *recorder, const Sample *sample)
{
    writer_add_sample(recorder->writer, sample);
}

void recorder_add_launch(Recorder *recorder, const LaunchReport *launch)
{
    writer_add_launch(recorder->writer, launch);
    manifest_add_launch(recorder->manifest, launch);
    summary_add(recorder->summary, launch);
    if (recorder->watcher)
        recorder->watcher(recorder->watcher_user, launch);
}

void recorder_watch_launches(Recorder *recorder, LaunchWatcher *watcher, void *user)
{
    recorder->watcher = watcher;
    recorder->watcher_user = user;
}

void recorder_add_copy(Recorder *recorder, const CopyReport *copy)
{
    manifest_add_copy(recorder->manifest, copy);
}

bool recorder_check(Recorder *recorder, GError **error)
{
    return folder_check(&recorder->folder, error);
}

char *recorder_summary(const Recorder *recorder)
{
    return summary_format(recorder->summary);
}

bool recorder_finish(Recorder *recorder, const char *failure, GError **error)
{
    writer_finish(recorder->writer);
    file_close(&recorder->ptx);
    const GError *unwritten = recorder->folder.failure;
    manifest_finish(recorder->manifest, !failure && unwritten ? unwritten->message : failure);
    bool written = folder_check(&recorder->folder, error);
    /* If run.json itself could not grow, it still has room for the cause. */
    if (!written)
        manifest_mark_failed(&recorder->folder, recorder->folder.failure->message);

    summary_free(recorder->summary);
    g_hash_table_unref(recorder->modules);
    g_hash_table_unref(recorder->source_paths);
    g_hash_table_unref(recorder->source_names);
    folder_clear(&recorder->folder);
    g_free(recorder);
    return written;
}

bool recorder_mark_failed(const char *folder, const char *failure, GError **error)
{
    Folder files;
    folder_init(&files, folder);
    manifest_mark_failed(&files, failure);
    bool written = folder_check(&files, error);
    folder_clear(&files);
    return written;
}
