/* recording_writer.c: gathers lines into frames, and recognises equal chunks by their SHA-256. */
#include "sim/replay/recording_writer.h"

#include "sim/base/error.h"
#include "sim/base/kept_file.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>
#include <zstd.h>

enum { MAX_INLINE_BYTES = 256, FRAME_BYTES = 1 << 20 };

static_assert((CHUNK_MAGIC & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START,
              "zstdcat must skip the chunks, and print only the records");

struct recording_writer {
    char *path; /* NULL until it is opened */
    KeptFile file;
    const char *failure;
    ZSTD_CCtx *compressor;
    GString *lines;
    GString *unwritten;
    GHashTable *chunks; /* their numbers, by their checksums */
};

RecordingWriter *recording_writer_new(void)
{
    RecordingWriter *writer = g_new(RecordingWriter, 1);
    *writer =
        (RecordingWriter){.compressor = ZSTD_createCCtx(),
                          .lines = g_string_new(NULL),
                          .unwritten = g_string_new(NULL),
                          .chunks = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    ZSTD_CCtx_setParameter(writer->compressor, ZSTD_c_checksumFlag, 1);
    return writer;
}

static void write_out(RecordingWriter *writer)
{
    if (!writer->path)
        return;
    GString *bytes = writer->unwritten;
    for (size_t done = 0; !writer->failure && done < bytes->len;) {
        int file = kept_file_descriptor(&writer->file);
        ssize_t count =
            file < 0 ? -1 : TEMP_FAILURE_RETRY(write(file, bytes->str + done, bytes->len - done));
        if (count < 0)
            writer->failure = g_strerror(errno);
        done += count;
    }
    g_string_truncate(bytes, 0);
}

/* Compresses data as one frame, and returns the compressed size. */
static uint32_t append_frame(RecordingWriter *writer, const void *data, size_t size)
{
    GString *bytes = writer->unwritten;
    size_t start = bytes->len, room = ZSTD_compressBound(size);
    g_string_set_size(bytes, start + room);
    size_t packed = ZSTD_compress2(writer->compressor, bytes->str + start, room, data, size);
    if (ZSTD_isError(packed)) {
        writer->failure = ZSTD_getErrorName(packed);
        packed = 0;
    }
    g_string_truncate(bytes, start + packed);
    return packed;
}

static void flush_lines(RecordingWriter *writer)
{
    if (writer->lines->len > MAX_FRAME_BYTES)
        writer->failure = "a call is too long for a recording";
    if (writer->lines->len)
        append_frame(writer, writer->lines->str, writer->lines->len);
    g_string_truncate(writer->lines, 0);
    write_out(writer);
}

void recording_writer_open(RecordingWriter *writer, const char *folder)
{
    if (writer->path)
        return;
    writer->path = g_build_filename(folder, RECORDING_FILE, NULL);
    int file = open(writer->path, O_WRONLY | O_APPEND | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (!kept_file_adopt(&writer->file, file, writer->path))
        writer->failure = g_strerror(errno);
    write_out(writer);
}

static unsigned store_chunk(RecordingWriter *writer, const uint8_t *data, size_t size)
{
    g_autofree char *checksum = g_compute_checksum_for_data(G_CHECKSUM_SHA256, data, size);
    void *known;
    if (g_hash_table_lookup_extended(writer->chunks, checksum, NULL, &known))
        return GPOINTER_TO_UINT(known);
    unsigned number = g_hash_table_size(writer->chunks);
    g_hash_table_insert(writer->chunks, g_steal_pointer(&checksum), GUINT_TO_POINTER(number));

    size_t start = writer->unwritten->len;
    ChunkHeader header = {.magic = GUINT32_TO_LE(CHUNK_MAGIC)};
    g_string_set_size(writer->unwritten, start + sizeof header);
    header.frame_bytes = GUINT32_TO_LE(append_frame(writer, data, size));
    g_string_overwrite_len(writer->unwritten, start, (const char *)&header, sizeof header);
    write_out(writer);
    return number;
}

Blob recording_writer_store(RecordingWriter *writer, const void *data, size_t size)
{
    if (size <= MAX_INLINE_BYTES)
        return (Blob){.bytes = size ? g_bytes_new(data, size) : NULL};
    GArray *chunks = list_new();
    for (size_t done = 0; done < size; done += MAX_CHUNK_BYTES)
        list_add(chunks, store_chunk(writer, (const uint8_t *)data + done,
                                     MIN(size - done, MAX_CHUNK_BYTES)));
    return (Blob){.chunks = chunks};
}

void recording_writer_add(RecordingWriter *writer, Record *record)
{
    record_print(record, writer->lines);
    /* The first line has a frame of its own, so that a reader learns the format before anything
     * else. */
    if (writer->lines->len >= FRAME_BYTES || record->kind == RECORD_START)
        flush_lines(writer);
    record_clear(record);
}

bool recording_writer_check(const RecordingWriter *writer, GError **error)
{
    if (writer->failure)
        g_set_error(error, RUNTIME_ERROR, RUNTIME_ERROR_SYSTEM, "%s: %s",
                    writer->path ? writer->path : RECORDING_FILE, writer->failure);
    return !writer->failure;
}

bool recording_writer_close(RecordingWriter *writer, GError **error)
{
    flush_lines(writer);
    if (!kept_file_close(&writer->file) && !writer->failure)
        writer->failure = g_strerror(errno);
    bool written = recording_writer_check(writer, error);
    ZSTD_freeCCtx(writer->compressor);
    g_string_free(writer->lines, TRUE);
    g_string_free(writer->unwritten, TRUE);
    g_hash_table_unref(writer->chunks);
    g_free(writer->path);
    g_free(writer);
    return written;
}
