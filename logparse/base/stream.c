/* stream.c: inflate gzip members one by one, and cut their text into blocks of lines. */
#include "logparse/base/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "logparse/base/bounds.h"

enum {
    CHUNK = 1 << 16, /* bytes read or inflated at a time; few enough for the host's cache */
    MAX_HELD_BYTES = 4 << 20,     /* a longer member is released before its checksum is known */
    GZIP_WINDOW = 16 + MAX_WBITS, /* adding 16 tells zlib to expect a gzip header */
};

static const unsigned char GZIP_MAGIC[] = {0x1f, 0x8b, Z_DEFLATED};

/* A few bytes that were read, by which to notice that the file has been rewritten in place. */
typedef struct landmark {
    off_t offset;
    size_t length;
    unsigned char bytes[64];
} Landmark;

struct stream {
    char *path;
    int fd;
    struct stat opened;
    off_t offset; /* of the next byte to read */
    Landmark last_read;

    bool gzip;
    z_stream zlib;
    unsigned char input[CHUNK];
    off_t member; /* where the current member starts */
    bool in_member;
    bool released_early; /* the current member's text is not waiting for its checksum */

    GString *text;     /* what has been decoded and not yet consumed */
    size_t ready;      /* how much of `text` may be given to the caller */
    size_t last_block; /* the length of the block that the caller has */
    char saved[2];     /* the bytes that the NULs after that block overwrote */
    const char *damage;
};

static bool fail_to_read(const char *path, GError **error)
{
    return logparse_fail(error, LOGPARSE_ERROR_READ, "%s: %s", path, g_strerror(errno));
}

Stream *stream_open(const char *path, GError **error)
{
    g_autoptr(Stream) stream = g_new0(Stream, 1);
    stream->path = g_strdup(path);
    stream->text = g_string_new("");
    /* Without O_NONBLOCK, opening a named pipe would wait for a writer. */
    stream->fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (stream->fd < 0 || fstat(stream->fd, &stream->opened) != 0) {
        fail_to_read(path, error);
        return NULL;
    }
    if (!S_ISREG(stream->opened.st_mode)) {
        logparse_fail(error, LOGPARSE_ERROR_READ, "%s: not a regular file", path);
        return NULL;
    }
    if (inflateInit2(&stream->zlib, GZIP_WINDOW) != Z_OK)
        g_error("zlib is out of memory");
    return g_steal_pointer(&stream);
}

void stream_free(Stream *stream)
{
    if (stream->fd >= 0)
        close(stream->fd);
    inflateEnd(&stream->zlib);
    g_string_free(stream->text, TRUE);
    g_free(stream->path);
    g_free(stream);
}

/* Where the first gzip header at or after `from` is, or the file's end. */
static off_t find_member(Stream *stream, off_t from, bool *found)
{
    for (;;) {
        ssize_t count = pread(stream->fd, stream->input, CHUNK, from);
        const unsigned char *magic =
            count > 0 ? memmem(stream->input, count, GZIP_MAGIC, sizeof GZIP_MAGIC) : NULL;
        *found = magic != NULL;
        if (magic)
            return from + (magic - stream->input);
        if (count < CHUNK)
            return from + MAX(count, 0);
        from += CHUNK - sizeof GZIP_MAGIC;
    }
}

static void skip_damaged_member(Stream *stream)
{
    bool more = false;
    stream->offset = find_member(stream, stream->member + 1, &more);
    /* A file that is one long member would lose everything, so there the text is kept. */
    if (stream->released_early || (stream->member == 0 && !more)) {
        stream->damage = "the gzip data is damaged at or before here: what follows is lost, and "
                         "values before it may be wrong";
    } else {
        stream->damage = "a damaged gzip member was skipped";
        g_string_truncate(stream->text, stream->ready);
    }
    stream->ready = stream->text->len;
    stream->zlib.avail_in = 0;
    stream->in_member = false;
}

static void inflate_some(Stream *stream)
{
    z_stream *zlib = &stream->zlib;
    if (!stream->in_member) {
        inflateReset(zlib);
        stream->member = stream->offset - zlib->avail_in;
        stream->in_member = true;
        stream->released_early = false;
    }
    size_t length = stream->text->len;
    g_string_set_size(stream->text, length + CHUNK);
    zlib->next_out = (unsigned char *)stream->text->str + length;
    zlib->avail_out = CHUNK;
    int result = inflate(zlib, Z_NO_FLUSH);
    g_string_truncate(stream->text, length + CHUNK - zlib->avail_out);

    if (result == Z_STREAM_END)
        stream->in_member = false;
    else if (result != Z_OK && result != Z_BUF_ERROR)
        skip_damaged_member(stream);
    else if (stream->text->len - stream->ready > MAX_HELD_BYTES)
        stream->released_early = true;
    if (!stream->in_member || stream->released_early)
        stream->ready = stream->text->len;
}

/* A member that runs into the end of the file was cut short, unless another starts after it. */
static void end_inside_member(Stream *stream)
{
    bool more = false;
    if (!stream->released_early)
        find_member(stream, stream->member + 1, &more);
    if (more) {
        skip_damaged_member(stream);
    } else {
        stream->released_early = true;
        stream->ready = stream->text->len;
    }
}

typedef enum progress { ADVANCED, AT_END, READ_FAILED } Progress;

static Progress decode_some(Stream *stream)
{
    z_stream *zlib = &stream->zlib;
    bool output_waits = stream->in_member && zlib->avail_out == 0;
    if (zlib->avail_in == 0 && !output_waits) {
        ssize_t count = pread(stream->fd, stream->input, CHUNK, stream->offset);
        if (count < 0)
            return READ_FAILED;
        if (count == 0) {
            if (stream->in_member)
                end_inside_member(stream);
            return AT_END;
        }
        if (stream->offset == 0)
            stream->gzip = stream->input[0] == GZIP_MAGIC[0];
        stream->offset += count;
        Landmark *mark = &stream->last_read;
        mark->length = MIN((size_t)count, sizeof mark->bytes);
        mark->offset = stream->offset - (off_t)mark->length;
        memcpy(mark->bytes, stream->input + count - mark->length, mark->length);
        if (!stream->gzip) {
            stream->ready = g_string_append_len(stream->text, (char *)stream->input, count)->len;
            return ADVANCED;
        }
        zlib->next_in = stream->input;
        zlib->avail_in = count;
    }
    inflate_some(stream);
    return ADVANCED;
}

/* The length of the ready text up to its last line end, or 0 if it has none. The text before
 * `from` is known to have none. */
static size_t whole_lines(const Stream *stream, size_t from)
{
    const char *text = stream->text->str;
    const char *end = memrchr(text + from, '\n', stream->ready - from);
    if (!end)
        end = memrchr(text + from, '\r', stream->ready - from);
    return end ? (size_t)(end + 1 - text) : 0;
}

static void drop_last_block(Stream *stream)
{
    if (stream->last_block == 0 && !stream->damage)
        return;
    memcpy(stream->text->str + stream->last_block, stream->saved, sizeof stream->saved);
    size_t dropped = stream->damage ? stream->ready : stream->last_block;
    g_string_erase(stream->text, 0, (gssize)dropped);
    stream->ready -= dropped;
    stream->last_block = 0;
    stream->damage = NULL;
}

bool stream_next(Stream *stream, TextBlock *block, GError **error)
{
    drop_last_block(stream);
    size_t length = whole_lines(stream, 0);
    for (Progress progress = ADVANCED; !length && !stream->damage && progress == ADVANCED;) {
        size_t searched = stream->ready;
        if (searched > MAX_LINE_BYTES)
            return logparse_fail(error, LOGPARSE_ERROR_LIMIT,
                                 "%s: a line is longer than the limit of %zu MiB", stream->path,
                                 MAX_LINE_BYTES / MIB);
        progress = decode_some(stream);
        if (progress == READ_FAILED)
            return fail_to_read(stream->path, error);
        length = whole_lines(stream, searched);
    }
    if (!length && !stream->damage)
        return false;

    /* The block is not copied. Make sure that two bytes follow it, save them, and put NULs
     * there. */
    size_t used = stream->text->len;
    g_string_truncate(g_string_set_size(stream->text, used + sizeof stream->saved), used);
    memcpy(stream->saved, stream->text->str + length, sizeof stream->saved);
    memset(stream->text->str + length, 0, sizeof stream->saved);
    stream->last_block = length;
    *block = (TextBlock){stream->text->str, length, stream->damage};
    return true;
}

bool stream_is_cut(const Stream *stream)
{
    return stream->in_member;
}

const char *stream_tail(const Stream *stream)
{
    return stream->text->str;
}

void stream_end_line(Stream *stream)
{
    stream->ready = g_string_append_c(stream->text, '\n')->len;
}

double stream_fraction(const Stream *stream)
{
    return (double)stream->offset / (double)MAX(MAX(stream->opened.st_size, stream->offset), 1);
}

bool stream_was_replaced(const Stream *stream)
{
    const Landmark *mark = &stream->last_read;
    unsigned char bytes[sizeof mark->bytes];
    struct stat now;
    return stat(stream->path, &now) != 0 || now.st_ino != stream->opened.st_ino ||
           pread(stream->fd, bytes, mark->length, mark->offset) != (ssize_t)mark->length ||
           memcmp(bytes, mark->bytes, mark->length) != 0;
}
