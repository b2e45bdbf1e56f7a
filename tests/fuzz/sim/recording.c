/* recording.c: a recording, read, turned into a trace and replayed.
 *
 * Checksums would stop every change to a real file, so an input that starts with a brace is taken
 * for the lines of one.
 */
#include "sim/config/load.h"
#include "sim/replay/player.h"
#include "sim/replay/trace_writer.h"
#include "sim/runtime/hooks.h"
#include "sim/runtime/runtime.h"
#include "tests/fuzz/fuzz.h"

#include <glib/gstdio.h>
#include <unistd.h>
#include <zstd.h>

enum { MOST_BYTES = 4 << 20, MOST_CYCLES = 20000 };

static GBytes *file_of(const uint8_t *data, size_t size)
{
    if (size == 0 || *data != '{')
        return g_bytes_new(data, size);
    void *packed = g_malloc(ZSTD_compressBound(size));
    return g_bytes_new_take(packed, ZSTD_compress(packed, ZSTD_compressBound(size), data, size, 1));
}

static bool is_small(void *user G_GNUC_UNUSED, const Record *record, GError **error G_GNUC_UNUSED)
{
    const int64_t *extent = record->extent;
    return record->bytes <= MOST_BYTES &&
           (double)extent[0] * (double)extent[1] * (double)extent[2] <= MOST_BYTES;
}

/* A process can have only one, so each input leaves it as it found it. */
static Context *the_context(void)
{
    static Settings settings = {.interval = MOST_CYCLES,
                                .max_cycles = MOST_CYCLES,
                                .threads = 1,
                                .flush_caches = true,
                                .functional = true};
    static char *none[] = {NULL};
    static Context *context;
    if (context)
        return context;
    settings.config = config_load(CONFIG_DEFAULT_GPU, NULL);
    g_assert_true(config_set(settings.config, "gpu.memory=16", NULL));
    settings.folder = g_build_filename(fuzz_folder(), "run", NULL);
    settings.command = settings.time_only = settings.ideals = none;
    context = runtime_start(&settings, NULL);
    context_lock(context);
    return context;
}

static void skip_copy(void *user G_GNUC_UNUSED, TaskNumber task G_GNUC_UNUSED, Transfer *transfer)
{
    *transfer = (Transfer){.kind = transfer->kind};
}

static void remove_folder(const char *folder)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        remove_folder(path);
    }
    g_remove(folder);
}

static void tidy(Context *context)
{
    static const Hooks skipper = {.timeline.copying = skip_copy};
    hooks_install(context, &skipper, NULL);
    context->interrupted = true;
    while (timeline_pending(context->timeline))
        timeline_step(context->timeline, NEVER);
    context->interrupted = false;
    g_clear_pointer(&context->gpu, gpu_free);
    if (context->recorder) {
        recorder_finish(g_steal_pointer(&context->recorder), NULL, NULL);
        kept_file_close(&context->folder_lock);
        remove_folder(context->folder);
    }
    g_clear_pointer(&context->folder, g_free);
    g_clear_pointer(&context->first_failure, g_free);
    g_clear_error(&context->stop);
    context->sticky = STATUS_OK;
}

void fuzz_one(const uint8_t *data, size_t size)
{
    g_autoptr(GBytes) file = file_of(data, size);
    g_autoptr(GError) error = NULL;
    g_autoptr(Recording) recording = recording_new(file, RECORDING_FILE, &error);
    g_assert_true(!recording == !!error);
    if (!recording || !recording_read(recording, is_small, NULL, NULL))
        return;
    g_strfreev(recording_command(recording));
    g_assert_true(trace_write(recording, NULL, &error) == !error);

    ResultCheck check = {0};
    player_play(the_context(), recording, &check);
    g_assert_cmpuint(check.wrong_bytes, <=, check.bytes);
    tidy(the_context());
}
