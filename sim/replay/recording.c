/* recording.c: an index of the file's frames, and a first pass over its lines. */
#include "sim/replay/recording.h"

#include "sim/base/error.h"
#include "sim/replay/untrusted_file.h"
#include "sim/runtime/loader/span.h"

#include <inttypes.h>
#include <string.h>
#include <zstd.h>

#define MAX_TEXT_BYTES (UINT64_C(4) << 30)

enum { MAX_SOURCE_BYTES = 256 << 20, MAX_EFFECTS = 1 << 24 };

#define CUT_SHORT "the recording is incomplete: its run was killed, or the file was cut short"

typedef struct frame {
    Span packed;
    size_t size;
} Frame;

struct recording {
    char *name;
    GBytes *file;
    GArray *frames, *chunks; /* of Frame */
    GHashTable *effects;     /* by task */
    GHashTable *resumed;     /* a set of tasks */
    GHashTable *sources;     /* Blobs, by path */
    char *command, *warnings;
    int64_t last_task;
    unsigned effect_count;
    bool ended, faulted;
};

static uint32_t word_at(Span span, uint64_t offset)
{
    uint32_t word = 0;
    span_read(span, offset, &word, sizeof word);
    return GUINT32_FROM_LE(word);
}

bool recording_is(GBytes *file)
{
    return word_at(span_of_bytes(file), 0) == ZSTD_MAGICNUMBER;
}

/* ---- Frames ---- */

static bool measure(Span packed, size_t most, Frame *frame, GError **error)
{
    unsigned long long size = ZSTD_getFrameContentSize(packed.data, packed.size);
    if (word_at(packed, 0) != ZSTD_MAGICNUMBER || size == ZSTD_CONTENTSIZE_ERROR ||
        size == ZSTD_CONTENTSIZE_UNKNOWN)
        return fail_input(error, "the recording is damaged: a frame does not give its size");
    if (size > most)
        return fail_input(error, "a frame holds more than the limit of %zu MiB", most >> 20);
    *frame = (Frame){packed, size};
    return true;
}

/* Indexes the frame at the start of `rest`, and moves past it. */
static bool index_frame(Recording *recording, Span *rest, uint64_t *text_bytes, GError **error)
{
    size_t length = ZSTD_findFrameCompressedSize(rest->data, rest->size);
    if (ZSTD_isError(length))
        return fail_input(error, CUT_SHORT ", or is damaged");
    bool is_chunk = word_at(*rest, 0) == CHUNK_MAGIC;
    size_t header = is_chunk ? sizeof(ChunkHeader) : 0;
    Frame frame;
    if (!measure(span_part(*rest, header, length - header),
                 is_chunk ? MAX_CHUNK_BYTES : MAX_FRAME_BYTES, &frame, error))
        return false;
    g_array_append_val(is_chunk ? recording->chunks : recording->frames, frame);
    *text_bytes += is_chunk ? 0 : frame.size;
    *rest = span_part(*rest, length, rest->size - length);
    return *text_bytes <= MAX_TEXT_BYTES ||
           fail_input(error, "its records take more than the limit of %" PRIu64 " GiB",
                      MAX_TEXT_BYTES >> 30);
}

static bool unpack(const Frame *frame, void *plain, GError **error)
{
    size_t size = ZSTD_decompress(plain, frame->size, frame->packed.data, frame->packed.size);
    return size == frame->size ||
           fail_input(error, "the recording is damaged: %s",
                      ZSTD_isError(size) ? ZSTD_getErrorName(size) : "a frame has the wrong size");
}

GBytes *recording_data(const Recording *recording, const Blob *blob, uint64_t most, GError **error)
{
    const Frame *chunks = (const Frame *)recording->chunks->data;
    uint64_t size = blob->bytes ? g_bytes_get_size(blob->bytes) : 0;
    for (unsigned i = 0; i < list_length(blob->chunks); i++) {
        int64_t number = list_at(blob->chunks, i);
        if (number >= recording->chunks->len)
            return fail_input_null(error, "the recording has no chunk %" PRId64, number);
        size += chunks[number].size;
    }
    if (size > most)
        return fail_input_null(
            error, "there are %" PRIu64 " bytes of data where at most %" PRIu64 " fit", size, most);
    if (blob->bytes)
        return g_bytes_ref(blob->bytes);

    g_autofree char *data = g_try_malloc(size + 1);
    if (!data)
        return fail_input_null(error, "there is no memory for %" PRIu64 " bytes of data", size);
    for (uint64_t i = 0, done = 0; i < list_length(blob->chunks); i++) {
        const Frame *chunk = &chunks[list_at(blob->chunks, i)];
        if (!unpack(chunk, data + done, error))
            return NULL;
        done += chunk->size;
    }
    return g_bytes_new_take(g_steal_pointer(&data), size);
}

/* ---- Lines ---- */

/* Like a RecordVisitor, but it may take ownership of the record's fields. */
typedef bool OwningVisitor(void *user, Record *record, GError **error);

static bool read_frame(const Frame *frame, uint64_t *line, OwningVisitor *take, void *user,
                       GError **error)
{
    g_autofree char *text = g_malloc(frame->size + 1);
    if (!unpack(frame, text, error))
        return false;
    for (const char *start = text, *last = text + frame->size; start < last; ++*line) {
        const char *end = memchr(start, '\n', last - start) ?: last;
        g_auto(Record) record = {.line = *line};
        if (!record_parse(start, end - start, &record, error) || !take(user, &record, error))
            return false;
        start = end + 1;
    }
    return true;
}

static bool read_lines(const Recording *recording, OwningVisitor *take, void *user, GError **error)
{
    uint64_t line = 1;
    for (unsigned i = 0; i < recording->frames->len; i++) {
        if (!read_frame(&g_array_index(recording->frames, Frame, i), &line, take, user, error)) {
            g_prefix_error(error, "%s:%" PRIu64 ": ", recording->name, line);
            return false;
        }
    }
    return true;
}

typedef struct visit {
    RecordVisitor *function;
    void *user;
} Visit;

static bool pass_on(void *data, Record *record, GError **error)
{
    const Visit *visit = data;
    return record->at || record->kind == RECORD_SOURCE ||
           visit->function(visit->user, record, error);
}

bool recording_read(Recording *recording, RecordVisitor *visit, void *user, GError **error)
{
    return read_lines(recording, pass_on, &(Visit){visit, user}, error);
}

/* ---- The first pass ---- */

static Blob steal_blob(Blob *blob)
{
    return (Blob){g_steal_pointer(&blob->bytes), g_steal_pointer(&blob->chunks)};
}

static void clear_effect(void *data)
{
    TaskEffect *effect = data;
    blob_clear(&effect->data);
    blob_clear(&effect->mask);
}

static void free_blob(void *blob)
{
    blob_clear(blob);
    g_free(blob);
}

static bool keep_effect(Recording *recording, Record *record, GError **error)
{
    RecordKind kind = record->kind;
    if (kind != RECORD_INPUT && kind != RECORD_OUTPUT && kind != RECORD_WRITE &&
        kind != RECORD_FREE)
        return fail_input(error, "a record of kind '%s' cannot have 'at'", record_kind_name(kind));
    if (++recording->effect_count > MAX_EFFECTS)
        return fail_input(error, "more than the limit of %d records have 'at'", MAX_EFFECTS);
    GArray *effects = g_hash_table_lookup(recording->effects, GSIZE_TO_POINTER(record->at));
    if (!effects) {
        effects = g_array_sized_new(FALSE, FALSE, sizeof(TaskEffect), 1);
        g_array_set_clear_func(effects, clear_effect);
        g_hash_table_insert(recording->effects, GSIZE_TO_POINTER(record->at), effects);
    }
    TaskEffect effect = {kind, record->line, record->address, steal_blob(&record->data),
                         steal_blob(&record->mask)};
    g_array_append_val(effects, effect);
    return true;
}

static bool check_earlier(const Recording *recording, int64_t task, GError **error)
{
    return (task >= 1 && task <= recording->last_task) ||
           fail_input(error, "there is no task %" PRId64 " before this line", task);
}

static bool check_task(Recording *recording, const Record *record, GError **error)
{
    for (unsigned i = 0; i < list_length(record->after); i++)
        if (!check_earlier(recording, list_at(record->after, i), error))
            return false;
    return record->task == ++recording->last_task ||
           fail_input(error, "expected task %" PRId64, recording->last_task);
}

static void keep_source(Recording *recording, Record *record)
{
    Blob data = steal_blob(&record->data);
    g_hash_table_insert(recording->sources, g_strdup(record->name ? record->name : ""),
                        g_memdup2(&data, sizeof data));
}

static bool index_record(void *user, Record *record, GError **error)
{
    Recording *recording = user;
    if ((record->line == 1) != (record->kind == RECORD_START && record->format))
        return fail_input(error,
                          "a recording has one 'start' record, with its format, at the start");
    if (recording->ended)
        return fail_input(error, "there is more after the 'end' record");
    if (record->at || record->kind == RECORD_INPUT || record->kind == RECORD_OUTPUT)
        return check_earlier(recording, record->at, error) && keep_effect(recording, record, error);

    switch (record->kind) {
    case RECORD_START:
        g_free(recording->command);
        recording->command = g_steal_pointer(&record->command);
        return true;
    case RECORD_END:
        recording->ended = true;
        recording->faulted = record->faulted;
        recording->warnings = g_steal_pointer(&record->warnings);
        return !record->cause ||
               fail_input(error, "the recorded run was not finished: %s", record->cause);
    case RECORD_SOURCE:
        keep_source(recording, record);
        return true;
    case RECORD_LAUNCH:
    case RECORD_COPY:
    case RECORD_FILL:
    case RECORD_HOST:
    case RECORD_MARK:
        return check_task(recording, record, error);
    case RECORD_RESUME:
        g_hash_table_add(recording->resumed, GSIZE_TO_POINTER(record->task));
        return check_earlier(recording, record->task, error);
    default:
        return record->kind != RECORD_WAIT || check_earlier(recording, record->task, error);
    }
}

static bool accept(void *user G_GNUC_UNUSED, Record *record G_GNUC_UNUSED,
                   GError **error G_GNUC_UNUSED)
{
    return true;
}

static bool index_file(Recording *recording, GError **error)
{
    Span rest = span_of_bytes(recording->file);
    if (!recording_is(recording->file))
        return fail_input(error, "%s: %s", recording->name,
                          rest.size ? "this is not a recording" : CUT_SHORT);
    for (uint64_t text_bytes = 0; rest.size;) {
        bool is_first = recording->frames->len == 0;
        if (!index_frame(recording, &rest, &text_bytes, error)) {
            g_prefix_error(error, "%s: ", recording->name);
            return false;
        }
        /* Parse the first frame at once. It names the format, and a newer format should be refused
         * as such, and not for later frames that this reader cannot index. */
        if (is_first && !read_lines(recording, accept, NULL, error))
            return false;
    }
    return true;
}

Recording *recording_new(GBytes *file, const char *name, GError **error)
{
    g_autoptr(Recording) recording = g_new(Recording, 1);
    *recording = (Recording){
        .name = g_strdup(name),
        .file = g_bytes_ref(file),
        .frames = g_array_new(FALSE, FALSE, sizeof(Frame)),
        .chunks = g_array_new(FALSE, FALSE, sizeof(Frame)),
        .effects = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
        .resumed = g_hash_table_new(NULL, NULL),
        .sources = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_blob),
    };
    if (!index_file(recording, error) || !read_lines(recording, index_record, recording, error))
        return NULL;
    return recording->ended ? g_steal_pointer(&recording)
                            : fail_input_null(error, "%s: " CUT_SHORT, name);
}

Recording *recording_open(const char *path, GError **error)
{
    bool is_folder = g_file_test(path, G_FILE_TEST_IS_DIR);
    g_autofree char *name =
        is_folder ? g_build_filename(path, RECORDING_FILE, NULL) : g_strdup(path);
    if (is_folder && !g_file_test(name, G_FILE_TEST_EXISTS | G_FILE_TEST_IS_SYMLINK))
        return fail_input_null(error, "%s: " NO_RECORDING, path);
    g_autoptr(GBytes) file = untrusted_file_map(name, error);
    return file ? recording_new(file, name, error) : NULL;
}

void recording_free(Recording *recording)
{
    g_free(recording->name);
    g_bytes_unref(recording->file);
    g_array_unref(recording->frames);
    g_array_unref(recording->chunks);
    g_hash_table_unref(recording->effects);
    g_hash_table_unref(recording->resumed);
    g_hash_table_unref(recording->sources);
    g_free(recording->command);
    g_free(recording->warnings);
    g_free(recording);
}

const char *recording_name(const Recording *recording)
{
    return recording->name;
}

GBytes *recording_file(const Recording *recording)
{
    return recording->file;
}

char **recording_command(const Recording *recording)
{
    char **words = NULL;
    if (recording->command)
        g_shell_parse_argv(recording->command, NULL, &words, NULL);
    return words;
}

const char *recording_warnings(const Recording *recording)
{
    return recording->warnings ? recording->warnings : "";
}

bool recording_faulted(const Recording *recording)
{
    return recording->faulted;
}

const GArray *recording_effects(const Recording *recording, int64_t task)
{
    return g_hash_table_lookup(recording->effects, GSIZE_TO_POINTER(task));
}

const TaskEffect *recording_effect(const Recording *recording, int64_t task, RecordKind kind)
{
    const GArray *effects = recording_effects(recording, task);
    for (unsigned i = 0; effects && i < effects->len; i++)
        if (g_array_index(effects, TaskEffect, i).kind == kind)
            return &g_array_index(effects, TaskEffect, i);
    return NULL;
}

GBytes *recording_rows(const Recording *recording, int64_t task, RecordKind kind, uint64_t size,
                       GError **error)
{
    const TaskEffect *effect = recording_effect(recording, task, kind);
    if (!effect)
        return fail_input_null(error, "the copy has no data, as the recorded run failed before it");
    g_autoptr(GBytes) rows = recording_data(recording, &effect->data, size, error);
    if (rows && g_bytes_get_size(rows) != size)
        return fail_input_null(error, "the copy has %zu bytes of data, not %" PRIu64,
                               g_bytes_get_size(rows), size);
    return g_steal_pointer(&rows);
}

bool recording_resumes(const Recording *recording, int64_t task)
{
    return g_hash_table_contains(recording->resumed, GSIZE_TO_POINTER(task));
}

GBytes *recording_source(void *user, const char *path)
{
    const Recording *recording = user;
    const Blob *text = g_hash_table_lookup(recording->sources, path);
    return text ? recording_data(recording, text, MAX_SOURCE_BYTES, NULL) : NULL;
}
