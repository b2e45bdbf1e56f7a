/* csv.c: the quoting rules of CSV, in both directions. */
#include "sim/base/csv.h"

#include <stdbool.h>
#include <string.h>

/* A leading apostrophe counts too, because the spreadsheet would hide it. */
static bool looks_like_formula(const char *field)
{
    char first = field[strspn(field, " ")];
    return first && strchr("=+-@\t\r\n'", first);
}

void csv_append_field(GString *text, const char *field, CsvDialect dialect)
{
    if (!field)
        return;
    bool quoted = strpbrk(field, dialect == CSV_SPREADSHEET ? ",\"\r\n;\t" : ",\"\r\n");
    if (quoted)
        g_string_append_c(text, '"');
    if (dialect == CSV_SPREADSHEET && looks_like_formula(field))
        g_string_append_c(text, '\'');
    for (const char *quote; (quote = strchr(field, '"')); field = quote + 1)
        g_string_append(g_string_append_len(text, field, quote - field), "\"\"");
    g_string_append(text, field);
    if (quoted)
        g_string_append_c(text, '"');
}

GStrv csv_read_row(const char **text)
{
    g_autoptr(GStrvBuilder) fields = g_strv_builder_new();
    g_autoptr(GString) field = g_string_new(NULL);
    const char *at = *text;
    do {
        for (bool quoted = false; *at && (quoted || !strchr(",\n", *at)); at++) {
            if (*at != '"')
                g_string_append_c(field, *at);
            else if (quoted && at[1] == '"') /* a doubled quote stands for one */
                g_string_append_c(field, *at++);
            else
                quoted = !quoted;
        }
        g_strv_builder_add(fields, field->str);
        g_string_truncate(field, 0);
    } while (*at && *at++ == ',');
    *text = at;
    return g_strv_builder_end(fields);
}
