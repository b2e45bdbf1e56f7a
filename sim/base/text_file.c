/* text_file.c: reads through zlib, which passes a file that is not gzipped through unchanged. */
#include "sim/base/text_file.h"

#include <errno.h>
#include <zlib.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* Stops once it has more than `most` bytes. Returns what went wrong, or NULL. */
static const char *read_bytes(const char *path, size_t most, GString *bytes)
{
    gzFile file = gzopen(path, "re");
    if (!file)
        return g_strerror(errno);
    char piece[1 << 14];
    for (int length; bytes->len <= most && (length = gzread(file, piece, sizeof piece)) > 0;)
        g_string_append_len(bytes, piece, length);
    int status = Z_OK;
    gzerror(file, &status);
    const char *cause = status == Z_ERRNO       ? g_strerror(errno)
                        : status == Z_BUF_ERROR ? "the gzip data is cut short"
                        : status != Z_OK        ? "the gzip data is damaged"
                                                : NULL;
    gzclose(file);
    return cause;
}

/* Removes a byte-order mark, and turns CR LF and CR into LF, in place. */
static void make_plain(char *text)
{
    const char *in = text + (g_str_has_prefix(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0);
    for (; *in; in++)
        if (*in != '\r')
            *text++ = *in;
        else if (in[1] != '\n')
            *text++ = '\n';
    *text = '\0';
}

char *text_file_read(const char *path, unsigned most_mib, GError **error)
{
    size_t most = (size_t)most_mib << 20;
    g_autoptr(GString) bytes = g_string_new(NULL);
    const char *cause = read_bytes(path, most, bytes);
    if (!cause && strlen(bytes->str) != bytes->len)
        cause = "this is not UTF-8 text";
    if (cause) {
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_FAILED, "%s: %s", path, cause);
        return NULL;
    }
    if (bytes->len > most) {
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_FAILED, "%s: longer than the limit of %u MiB",
                    path, most_mib);
        return NULL;
    }
    make_plain(bytes->str);
    return g_string_free(g_steal_pointer(&bytes), FALSE);
}
