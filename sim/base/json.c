/* json.c: dumps JSON values into a GString. */
#include "sim/base/json.h"

#include <math.h>
#include <stdbool.h>

json_t *json_from_double(double value)
{
    bool is_whole = fabs(value) < 0x1p63 && value == round(value);
    return is_whole ? json_integer((json_int_t)value) : json_real(value);
}

static int append_bytes(const char *bytes, size_t length, void *text)
{
    g_string_append_len(text, bytes, length);
    return 0;
}

void json_append_value(GString *text, json_t *json, size_t flags)
{
    json_dump_callback(json, append_bytes, text, flags | JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
    json_decref(json);
}

void json_append_string(GString *text, const char *string)
{
    json_append_value(text, json_string(string), 0);
}
