/* trace.c: each line becomes a table of its pairs, and then a checked call. */
#include "sim/replay/trace.h"

#include "sim/base/error.h"
#include "sim/base/text_file.h"
#include "sim/replay/record.h"
#include "sim/replay/untrusted_file.h"

#include <inttypes.h>
#include <string.h>

enum { MAX_TRACE_MIB = 256, MAX_LINE_BYTES = 1 << 20 };

typedef struct trace_parser {
    Trace *trace;
    GHashTable *pairs;   /* the current line's values, by their keys in lower case */
    GHashTable *buffers; /* the number of each allocated buffer, by its name */
    GArray *sizes;       /* every buffer's size, in the order of their numbers */
} TraceParser;

static const char *find_value(const TraceParser *parser, const char *key, GError **error)
{
    g_autofree char *lower = g_ascii_strdown(key, -1);
    const char *value = g_hash_table_lookup(parser->pairs, lower);
    return value && *value ? value : fail_input_null(error, "the call has no '%s'", key);
}

static bool read_number(const TraceParser *parser, const char *key, uint64_t most, uint64_t *number,
                        GError **error)
{
    const char *text = find_value(parser, key, error);
    return text && (g_ascii_string_to_unsigned(text, 10, 0, most, number, NULL) ||
                    fail_input(error, "%s: '%.40s' is not a whole number from 0 to %" PRIu64, key,
                               text, most));
}

static bool find_buffer(const TraceParser *parser, const char *name, unsigned *buffer,
                        GError **error)
{
    *buffer = name ? GPOINTER_TO_UINT(g_hash_table_lookup(parser->buffers, name)) : 0;
    return name && (*buffer || fail_input(error, "'%.40s' is not allocated", name));
}

static bool read_allocation(TraceParser *parser, TraceCall *call, GError **error)
{
    const char *name = find_value(parser, "dptr", error);
    if (!name || !read_number(parser, "size", MAX_EXTENT, &call->size, error))
        return false;
    call->buffer = ++parser->trace->buffer_count;
    g_array_append_val(parser->sizes, call->size);
    return g_hash_table_insert(parser->buffers, g_strdup(name), GUINT_TO_POINTER(call->buffer)) ||
           fail_input(error, "'%.40s' is allocated already", name);
}

static bool read_free(TraceParser *parser, TraceCall *call, GError **error)
{
    const char *name = find_value(parser, "dptr", error);
    return find_buffer(parser, name, &call->buffer, error) &&
           g_hash_table_remove(parser->buffers, name);
}

static bool read_copy(TraceParser *parser, TraceCall *call, GError **error)
{
    if (!find_buffer(parser, find_value(parser, "device_ptr", error), &call->buffer, error) ||
        !read_number(parser, "size", MAX_EXTENT, &call->size, error))
        return false;
    uint64_t room = g_array_index(parser->sizes, uint64_t, call->buffer - 1);
    if (call->size > room)
        return fail_input(error, "it copies %" PRIu64 " bytes, and the allocation has %" PRIu64,
                          call->size, room);
    bool needs_data = call->kind == TRACE_UPLOAD;
    call->data_file = g_strdup(find_value(parser, "data_file", needs_data ? error : NULL));
    return call->data_file || !needs_data;
}

static bool read_real(const char *text, TraceArgument *argument)
{
    char *end;
    double value = g_ascii_strtod(text, &end);
    float single = (float)value;
    memcpy(&argument->bits, argument->size == sizeof single ? (void *)&single : (void *)&value,
           argument->size);
    return end != text && !*end && argument->size >= sizeof single;
}

static bool read_integer(const char *text, TraceArgument *argument)
{
    /* The largest unsigned value of this size: all ones in its low bytes. */
    uint64_t most = UINT64_MAX >> (64 - 8 * argument->size);
    if (*text != '-')
        return g_ascii_string_to_unsigned(text + (*text == '+'), 10, 0, most, &argument->bits,
                                          NULL);
    bool valid = g_ascii_string_to_unsigned(text + 1, 10, 0, most / 2 + 1, &argument->bits, NULL);
    argument->bits = -argument->bits;
    return valid;
}

static bool read_argument(const TraceParser *parser, const char *value, const char *size,
                          TraceArgument *argument, GError **error)
{
    uint64_t bytes;
    /* `x & (x - 1)` clears the lowest set bit, which leaves 0 only for a power of two. */
    if (!size || !g_ascii_string_to_unsigned(size, 10, 1, 8, &bytes, NULL) || bytes & (bytes - 1))
        return fail_input(error, "args: '%.40s' needs a size of 1, 2, 4 or 8 after it", value);
    argument->size = bytes;
    if (g_hash_table_contains(parser->buffers, value) || strstr(value, "dptr"))
        return find_buffer(parser, value, &argument->buffer, error) &&
               (bytes == sizeof(uint64_t) || fail_input(error, "args: a pointer has 8 bytes"));
    bool is_real = strpbrk(value, ".nN"); /* as in nan and inf */
    return (is_real ? read_real : read_integer)(value, argument) ||
           fail_input(error, "args: '%.40s' is not a number of %u bytes", value, argument->size);
}

static bool read_arguments(const TraceParser *parser, TraceCall *call, GError **error)
{
    g_auto(GStrv) words = g_strsplit(find_value(parser, "args", NULL) ?: "", "/", -1);
    for (char **word = words; *word; word++)
        g_strstrip(*word);
    call->arguments = g_array_new(FALSE, FALSE, sizeof(TraceArgument));
    uint32_t end = 0;
    for (char **word = words; word[0] && (*word[0] || word[1]); word += 2) {
        TraceArgument argument = {0};
        if (!read_argument(parser, word[0], word[1], &argument, error))
            return false;
        argument.offset = trace_offset(end, argument.size);
        end = argument.offset + argument.size;
        g_array_append_val(call->arguments, argument);
    }
    return true;
}

static bool read_launch(TraceParser *parser, TraceCall *call, GError **error)
{
    static const char *const keys[] = {"gdx", "gdy", "gdz", "bdx", "bdy", "bdz", "sharedBytes"};
    uint64_t values[G_N_ELEMENTS(keys)];
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (!read_number(parser, keys[i], INT32_MAX, &values[i], error))
            return false;
    call->grid = (Dim3){values[0], values[1], values[2]};
    call->block = (Dim3){values[3], values[4], values[5]};
    call->shared_bytes = values[6];
    call->symbol = g_strdup(find_value(parser, "ptx_name", error));
    return call->symbol && read_arguments(parser, call, error);
}

static const struct {
    const char *label; /* what the line's label contains, in lower case */
    bool (*read)(TraceParser *parser, TraceCall *call, GError **error);
} kinds[] = {
    [TRACE_ALLOCATE] = {"memalloc", read_allocation}, [TRACE_FREE] = {"free", read_free},
    [TRACE_UPLOAD] = {"memcpyh2d", read_copy},        [TRACE_DOWNLOAD] = {"memcpyd2h", read_copy},
    [TRACE_LAUNCH] = {"launch", read_launch},
};

/* The colon after the key that starts `text`, or NULL. */
static const char *key_end(const char *text)
{
    const char *colon = text + strspn(text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_ \t");
    return colon[0] == ':' && colon[1] != ':' ? colon : NULL;
}

/* A comma that no key follows is a part of the value, as in a kernel's name. */
static const char *value_end(const char *value)
{
    const char *end = strchrnul(value, ',');
    while (*end && !key_end(end + 1) && end[1 + strspn(end + 1, " \t")])
        end = strchrnul(end + 1, ',');
    return end;
}

static bool split_pairs(TraceParser *parser, const char *text, GError **error)
{
    g_hash_table_remove_all(parser->pairs);
    for (const char *colon; (colon = key_end(text));) {
        const char *end = value_end(colon + 1);
        g_autofree char *key = g_strstrip(g_ascii_strdown(text, colon - text));
        if (!g_hash_table_insert(parser->pairs, g_strdup(key),
                                 g_strstrip(g_strndup(colon + 1, end - colon - 1))))
            return fail_input(error, "the call has '%.40s' twice", key);
        text = end + (*end != '\0');
    }
    return true;
}

static bool read_line(TraceParser *parser, const char *start, size_t length, unsigned number,
                      GError **error)
{
    if (length > MAX_LINE_BYTES)
        return fail_input(error, "the line is longer than the limit of %d MiB",
                          MAX_LINE_BYTES >> 20);
    g_autofree char *line = g_strstrip(g_strndup(start, length));
    if (!*line)
        return true;
    const char *colon = strchr(line, ':');
    g_autofree char *label = g_ascii_strdown(line, colon ? colon - line : 0);
    GArray *calls = parser->trace->calls;
    for (TraceKind kind = 0; colon && kind < G_N_ELEMENTS(kinds); kind++) {
        if (!strstr(label, kinds[kind].label))
            continue;
        TraceCall call = {kind, .line = number};
        bool valid =
            split_pairs(parser, colon + 1, error) && kinds[kind].read(parser, &call, error);
        g_array_append_val(calls, call);
        return valid;
    }
    return fail_input(error, "expected a call of balar's trace: memalloc, memcpyH2D, memcpyD2H, "
                             "kernel launch or free");
}

static void clear_call(void *data)
{
    TraceCall *call = data;
    g_free(call->data_file);
    g_free(call->symbol);
    g_clear_pointer(&call->arguments, g_array_unref);
}

Trace *trace_parse(const char *text, const char *name, GError **error)
{
    g_autoptr(Trace) trace = g_new(Trace, 1);
    *trace = (Trace){g_strdup(name), g_path_get_dirname(name),
                     g_array_new(FALSE, FALSE, sizeof(TraceCall)), 0};
    g_array_set_clear_func(trace->calls, clear_call);
    g_autoptr(GHashTable) pairs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GHashTable) buffers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GArray) sizes = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    TraceParser parser = {trace, pairs, buffers, sizes};
    for (unsigned number = 1; *text; number++) {
        size_t length = strcspn(text, "\n");
        if (!read_line(&parser, text, length, number, error)) {
            g_prefix_error(error, "%s:%u: ", name, number);
            return NULL;
        }
        text += length + (text[length] != '\0');
    }
    return trace->calls->len ? g_steal_pointer(&trace)
                             : fail_input_null(error, "%s: it has no calls", name);
}

GBytes *trace_data(const Trace *trace, const TraceCall *call, GError **error)
{
    g_autoptr(GBytes) data = untrusted_file_map_in(trace->folder, call->data_file, error);
    if (data && g_bytes_get_size(data) != call->size)
        return fail_input_null(error, "%s has %zu bytes, and the copy %" PRIu64, call->data_file,
                               g_bytes_get_size(data), call->size);
    return g_steal_pointer(&data);
}

Trace *trace_open(const char *path, GError **error)
{
    g_autofree char *text =
        untrusted_file_check(path, error) ? text_file_read(path, MAX_TRACE_MIB, error) : NULL;
    g_autoptr(Trace) trace = text ? trace_parse(text, path, error) : NULL;
    for (unsigned i = 0; trace && i < trace->calls->len; i++) {
        const TraceCall *call = &g_array_index(trace->calls, TraceCall, i);
        g_autoptr(GBytes) data = call->data_file ? trace_data(trace, call, error) : NULL;
        if (call->data_file && !data) {
            g_prefix_error(error, "%s:%u: ", path, call->line);
            return NULL;
        }
    }
    return g_steal_pointer(&trace);
}

void trace_free(Trace *trace)
{
    g_free(trace->name);
    g_free(trace->folder);
    g_array_unref(trace->calls);
    g_free(trace);
}
