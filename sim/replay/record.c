/* record.c: records to and from JSON, by the table of fields.
 *
 * JSON holds only UTF-8, so other bytes of a text are escaped as in a URL.
 */
#include "sim/replay/record.h"

#include "sim/base/error.h"
#include "sim/base/json.h"

#include <inttypes.h>
#include <string.h>

#define KIND_KEY "record"
#define UNESCAPED " !\"#$&'()*+,/:;<=>?@[\\]^`{|}"

typedef enum { FIELD_NUMBER, FIELD_TRIPLE, FIELD_LIST, FIELD_TEXT, FIELD_DATA } FieldType;

typedef struct field {
    const char *key;
    FieldType type;
    size_t offset;
    int64_t least, most;
} Field;

static const Field fields[] = {
#define NUMBER(name, ...) {#name, FIELD_NUMBER, offsetof(Record, name), __VA_ARGS__},
#define TRIPLE(name, ...) {#name, FIELD_TRIPLE, offsetof(Record, name), __VA_ARGS__},
#define LIST(name, ...) {#name, FIELD_LIST, offsetof(Record, name), __VA_ARGS__},
#define TEXT(name) {#name, FIELD_TEXT, offsetof(Record, name), 0, 0},
#define DATA(name) {#name, FIELD_DATA, offsetof(Record, name), 0, UINT32_MAX},
#include "sim/replay/fields.def"
};

static const char *const kind_names[] = {
#define KIND(id, name) name,
#include "sim/replay/kinds.def"
};

static const char *const memory_names[] = {[MEMORY_DEVICE] = "device",
                                           [MEMORY_MANAGED] = "managed",
                                           [MEMORY_PINNED] = "pinned",
                                           [MEMORY_REGISTERED] = "registered"};

static const char *const copy_names[] = {[COPY_HOST_TO_HOST] = "host_to_host",
                                         [COPY_HOST_TO_DEVICE] = "host_to_device",
                                         [COPY_DEVICE_TO_HOST] = "device_to_host",
                                         [COPY_DEVICE_TO_DEVICE] = "device_to_device"};

static bool find_name(const char *const *names, unsigned count, const char *name, unsigned *index)
{
    for (*index = 0; name && *index < count; ++*index)
        if (g_strcmp0(names[*index], name) == 0)
            return true;
    return false;
}

const char *record_kind_name(RecordKind kind)
{
    return kind_names[kind];
}

const char *memory_kind_name(MemoryKind kind)
{
    return kind < G_N_ELEMENTS(memory_names) ? memory_names[kind] : NULL;
}

bool memory_kind_named(const char *name, MemoryKind *kind)
{
    return find_name(memory_names, G_N_ELEMENTS(memory_names), name, kind);
}

const char *copy_kind_name(CopyKind kind)
{
    return kind < G_N_ELEMENTS(copy_names) ? copy_names[kind] : NULL;
}

bool copy_kind_named(const char *name, CopyKind *kind)
{
    return find_name(copy_names, G_N_ELEMENTS(copy_names), name, kind);
}

GArray *list_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(int64_t));
}

void list_add(GArray *list, int64_t value)
{
    g_array_append_val(list, value);
}

void blob_clear(Blob *blob)
{
    g_clear_pointer(&blob->bytes, g_bytes_unref);
    g_clear_pointer(&blob->chunks, g_array_unref);
}

void record_clear(Record *record)
{
    for (const Field *field = fields; field < fields + G_N_ELEMENTS(fields); field++) {
        void *place = (char *)record + field->offset;
        if (field->type == FIELD_LIST)
            g_clear_pointer((GArray **)place, g_array_unref);
        else if (field->type == FIELD_TEXT)
            g_free(*(char **)place);
        else if (field->type == FIELD_DATA)
            blob_clear(place);
    }
    *record = (Record){0};
}

/* ---- Writing ---- */

static json_t *numbers_to_json(const int64_t *numbers, size_t count)
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(array, json_integer(numbers[i]));
    return array;
}

static json_t *list_to_json(const GArray *list)
{
    return list_length(list) ? numbers_to_json((const int64_t *)list->data, list->len) : NULL;
}

static json_t *text_to_json(const char *text)
{
    g_autofree char *escaped = text && *text ? g_uri_escape_string(text, UNESCAPED, TRUE) : NULL;
    return escaped ? json_string(escaped) : NULL;
}

static json_t *blob_to_json(const Blob *blob)
{
    if (!blob->bytes)
        return list_to_json(blob->chunks);
    size_t size;
    const uint8_t *bytes = g_bytes_get_data(blob->bytes, &size);
    g_autoptr(GString) digits = g_string_sized_new(2 * size);
    /* Two digits for each byte: its high four bits, and then its low four. */
    for (size_t i = 0; i < 2 * size; i++)
        g_string_append_c(digits, "0123456789abcdef"[bytes[i / 2] >> (i % 2 ? 0 : 4) & 15]);
    return json_string(digits->str);
}

/* NULL for a field that is left out. */
static json_t *field_to_json(FieldType type, const void *place)
{
    const int64_t *numbers = place;
    switch (type) {
    case FIELD_NUMBER:
        return *numbers ? json_integer(*numbers) : NULL;
    case FIELD_TRIPLE:
        return numbers[0] || numbers[1] || numbers[2] ? numbers_to_json(numbers, 3) : NULL;
    case FIELD_LIST:
        return list_to_json(*(GArray *const *)place);
    case FIELD_TEXT:
        return text_to_json(*(char *const *)place);
    default:
        return blob_to_json(place);
    }
}

static int append_text(const char *piece, size_t length, void *text)
{
    g_string_append_len(text, piece, (gssize)length);
    return 0;
}

void record_print(const Record *record, GString *text)
{
    g_autoptr(json_t) object = json_pack("{ss}", KIND_KEY, kind_names[record->kind]);
    for (const Field *field = fields; field < fields + G_N_ELEMENTS(fields); field++) {
        json_t *value = field_to_json(field->type, (const char *)record + field->offset);
        if (value)
            json_object_set_new_nocheck(object, field->key, value);
    }
    json_dump_callback(object, append_text, text, JSON_COMPACT);
    g_string_append_c(text, '\n');
}

/* ---- Reading ---- */

static bool read_number(const Field *field, const json_t *value, int64_t *number)
{
    *number = json_integer_value(value);
    return json_is_integer(value) && *number >= field->least && *number <= field->most;
}

static bool read_numbers(const Field *field, const json_t *array, size_t count, int64_t *numbers)
{
    for (size_t i = 0; i < count; i++)
        if (!read_number(field, json_array_get(array, i), &numbers[i]))
            return false;
    return json_is_array(array) && json_array_size(array) == count;
}

static bool read_list(const Field *field, const json_t *array, GArray **list)
{
    *list = g_array_set_size(list_new(), json_array_size(array));
    return read_numbers(field, array, (*list)->len, (int64_t *)(*list)->data);
}

static bool read_blob(const Field *field, const json_t *value, Blob *blob)
{
    if (!json_is_string(value))
        return read_list(field, value, &blob->chunks);
    const char *digits = json_string_value(value);
    size_t length = json_string_length(value);
    if (length % 2 || strspn(digits, "0123456789abcdefABCDEF") != length)
        return false;
    uint8_t *bytes = g_malloc(length / 2);
    for (size_t i = 0; i < length; i += 2)
        bytes[i / 2] = g_ascii_xdigit_value(digits[i]) * 16 + g_ascii_xdigit_value(digits[i + 1]);
    blob->bytes = g_bytes_new_take(bytes, length / 2);
    return true;
}

static bool read_field(const Field *field, const json_t *value, void *place, GError **error)
{
    const char *wanted = "a number";
    if (field->type == FIELD_NUMBER && read_number(field, value, place))
        return true;
    if (field->type == FIELD_TRIPLE || field->type == FIELD_LIST) {
        bool is_triple = field->type == FIELD_TRIPLE;
        if (is_triple ? read_numbers(field, value, 3, place) : read_list(field, value, place))
            return true;
        wanted = is_triple ? "three numbers" : "a list of numbers";
    } else if (field->type == FIELD_TEXT) {
        *(char **)place = g_uri_unescape_string(json_string_value(value), NULL);
        return *(char **)place || fail_input(error, "%s: expected text", field->key);
    } else if (field->type == FIELD_DATA) {
        return read_blob(field, value, place) ||
               fail_input(error, "%s: expected hexadecimal bytes or a list of chunks", field->key);
    }
    return fail_input(error, "%s: expected %s from %" PRId64 " to %" PRId64, field->key, wanted,
                      field->least, field->most);
}

static const Field *find_field(const char *key)
{
    for (const Field *field = fields; field < fields + G_N_ELEMENTS(fields); field++)
        if (g_str_equal(field->key, key))
            return field;
    return NULL;
}

bool record_parse(const char *line, size_t length, Record *record, GError **error)
{
    json_error_t problem;
    g_autoptr(json_t) object = json_loadb(line, length, JSON_REJECT_DUPLICATES, &problem);
    if (!object)
        return fail_input(error, "this is not a record: %s", problem.text);
    json_int_t format = json_integer_value(json_object_get(object, "format"));
    if (format > RECORDING_FORMAT)
        return fail_input(error,
                          "the recording has format %lld, and warpsim " VERSION
                          " reads only up to format %d; use a newer warpsim",
                          format, RECORDING_FORMAT);
    const char *kind = json_string_value(json_object_get(object, KIND_KEY));
    if (!find_name(kind_names, RECORD_KIND_COUNT, kind, &record->kind))
        return fail_input(error, "there is no kind of record '%.40s'", kind ? kind : "");

    const char *key;
    json_t *value;
    json_object_foreach (object, key, value) {
        const Field *field = find_field(key);
        if (!field && !g_str_equal(key, KIND_KEY))
            return fail_input(error, "a record has no field '%.40s'", key);
        if (field && !read_field(field, value, (char *)record + field->offset, error))
            return false;
    }
    return true;
}
