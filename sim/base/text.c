/* text.c: decimal digits, and the quoting rules of CSV and JSON. */
#include "sim/base/text.h"

#include <math.h>

char *text_digits(char *at, uint64_t value)
{
    char *end = at + 1;
    for (uint64_t rest = value; rest >= 10; rest /= 10)
        end++;
    for (char *digit = end; digit > at; value /= 10)
        *--digit = (char)('0' + value % 10);
    return end;
}

void text_ratio(GString *text, double dividend, double divisor, unsigned decimals)
{
    if (dividend <= 0 || divisor <= 0) {
        text_number(text, ' ', 0);
        return;
    }
    uint64_t scale = 1;
    for (unsigned i = 0; i < decimals; i++)
        scale *= 10;
    uint64_t scaled = llround(dividend / divisor * scale), fraction = scaled % scale;
    text_number(text, ' ', scaled / scale);
    if (fraction)
        g_string_append_c(text, '.');
    for (; fraction; fraction %= scale) {
        scale /= 10;
        g_string_append_c(text, (char)('0' + fraction / scale));
    }
}

void text_csv_field(GString *text, const char *field)
{
    if (!field)
        return;
    g_autofree char *valid = g_utf8_make_valid(field, -1);
    if (!strpbrk(valid, ",\"\r\n")) {
        g_string_append(text, valid);
        return;
    }
    g_string_append_c(text, '"');
    for (const char *c = valid; *c; c++) {
        if (*c == '"')
            g_string_append_c(text, '"');
        g_string_append_c(text, *c);
    }
    g_string_append_c(text, '"');
}

void text_json_string(GString *text, const char *string)
{
    g_autofree char *valid = g_utf8_make_valid(string, -1);
    json_t *json = json_string(valid);
    text_json(text, json, 0);
}

static int append_bytes(const char *bytes, size_t length, void *text)
{
    g_string_append_len(text, bytes, length);
    return 0;
}

void text_json(GString *text, json_t *json, size_t flags)
{
    json_dump_callback(json, append_bytes, text, flags | JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
    json_decref(json);
}
