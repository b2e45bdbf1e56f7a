/* tape.c: lines gather into frames, and chunks are known by their SHA-256. */
#include "sim/replay/tape.h"

#include "sim/base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>
#include <zstd.h>

enum { MAX_INLINE_BYTES = 256, FRAME_BYTES = 1 << 20 };

struct tape {
    char *path; /* NULL until it is opened */
    int file;
    const char *failure;
    ZSTD_CCtx *compressor;
    GString *lines;
    GString *unwritten;
    GHashTable *chunks; /* their numbers, by their checksums */
};

Tape *tape_new(void)
{
    Tape *tape = g_new(Tape, 1);
    *tape = (Tape){.file = -1,
                   .compressor = ZSTD_createCCtx(),
                   .lines = g_string_new(NULL),
                   .unwritten = g_string_new(NULL),
                   .chunks = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    ZSTD_CCtx_setParameter(tape->compressor, ZSTD_c_checksumFlag, 1);
    return tape;
}

static void write_out(Tape *tape)
{
    if (!tape->path)
        return;
    GString *bytes = tape->unwritten;
    for (size_t done = 0; !tape->failure && done < bytes->len;) {
        ssize_t count = TEMP_FAILURE_RETRY(write(tape->file, bytes->str + done, bytes->len - done));
        if (count < 0)
            tape->failure = g_strerror(errno);
        done += count;
    }
    g_string_truncate(bytes, 0);
}

/* Returns the frame's size. */
static uint32_t append_frame(Tape *tape, const void *data, size_t size)
{
    GString *bytes = tape->unwritten;
    size_t start = bytes->len, room = ZSTD_compressBound(size);
    g_string_set_size(bytes, start + room);
    size_t packed = ZSTD_compress2(tape->compressor, bytes->str + start, room, data, size);
    if (ZSTD_isError(packed)) {
        tape->failure = ZSTD_getErrorName(packed);
        packed = 0;
    }
    g_string_truncate(bytes, start + packed);
    return packed;
}

static void flush_lines(Tape *tape)
{
    if (tape->lines->len > MAX_FRAME_BYTES)
        tape->failure = "a call is too long for a recording";
    if (tape->lines->len)
        append_frame(tape, tape->lines->str, tape->lines->len);
    g_string_truncate(tape->lines, 0);
    write_out(tape);
}

void tape_open(Tape *tape, const char *folder)
{
    if (tape->path)
        return;
    tape->path = g_build_filename(folder, RECORDING_FILE, NULL);
    tape->file = open(tape->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (tape->file < 0)
        tape->failure = g_strerror(errno);
    write_out(tape);
}

static unsigned store_chunk(Tape *tape, const uint8_t *data, size_t size)
{
    g_autofree char *checksum = g_compute_checksum_for_data(G_CHECKSUM_SHA256, data, size);
    void *known;
    if (g_hash_table_lookup_extended(tape->chunks, checksum, NULL, &known))
        return GPOINTER_TO_UINT(known);
    unsigned number = g_hash_table_size(tape->chunks);
    g_hash_table_insert(tape->chunks, g_steal_pointer(&checksum), GUINT_TO_POINTER(number));

    size_t start = tape->unwritten->len;
    uint32_t header[2] = {GUINT32_TO_LE(CHUNK_MAGIC)};
    g_string_set_size(tape->unwritten, start + sizeof header);
    header[1] = GUINT32_TO_LE(append_frame(tape, data, size));
    g_string_overwrite_len(tape->unwritten, start, (const char *)header, sizeof header);
    write_out(tape);
    return number;
}

Blob tape_store(Tape *tape, const void *data, size_t size)
{
    if (size <= MAX_INLINE_BYTES)
        return (Blob){.bytes = size ? g_bytes_new(data, size) : NULL};
    GArray *chunks = list_new();
    for (size_t done = 0; done < size; done += MAX_CHUNK_BYTES)
        list_add(chunks, store_chunk(tape, (const uint8_t *)data + done,
                                     MIN(size - done, MAX_CHUNK_BYTES)));
    return (Blob){.chunks = chunks};
}

void tape_add(Tape *tape, Record *record)
{
    record_print(record, tape->lines);
    /* The first line has a frame of its own, so that a file starts by telling its format. */
    if (tape->lines->len >= FRAME_BYTES || record->kind == RECORD_START)
        flush_lines(tape);
    record_clear(record);
}

bool tape_check(const Tape *tape, GError **error)
{
    if (tape->failure)
        g_set_error(error, RUNTIME_ERROR, RUNTIME_ERROR_SYSTEM, "%s: %s",
                    tape->path ? tape->path : RECORDING_FILE, tape->failure);
    return !tape->failure;
}

bool tape_close(Tape *tape, GError **error)
{
    flush_lines(tape);
    if (tape->file >= 0 && close(tape->file) != 0 && !tape->failure)
        tape->failure = g_strerror(errno);
    bool written = tape_check(tape, error);
    ZSTD_freeCCtx(tape->compressor);
    g_string_free(tape->lines, TRUE);
    g_string_free(tape->unwritten, TRUE);
    g_hash_table_unref(tape->chunks);
    g_free(tape->path);
    g_free(tape);
    return written;
}
