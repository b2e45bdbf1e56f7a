/* csv.c: split rows, find the header, and read numbers as any spreadsheet leaves them. */
#include "logparse/base/csv.h"

#include <math.h>

#include "logparse/base/bounds.h"
#include "logparse/base/input.h"

struct csv {
    char *path;
    char *text;
    const char *next; /* the start of the next row */
    size_t line, next_line;
    bool cut;
    char separator;
    char decimal; /* '.' or ','; 0 if the file does not show which */
    GPtrArray *header;
    GString *row;   /* the fields, each ending in a NUL */
    GArray *fields; /* size_t: where each starts in `row` */
};

static const char *read_quoted(Csv *csv, const char *at)
{
    for (at++; *at; at++) {
        if (*at == '"' && *++at != '"')
            return at;
        csv->next_line += *at == '\n';
        g_string_append_c(csv->row, *at);
    }
    csv->cut = true;
    return at;
}

static const char *read_field(Csv *csv, const char *at)
{
    size_t start = csv->row->len;
    g_array_append_val(csv->fields, start);
    while (*at == ' ')
        at++;
    if (*at == '"')
        at = read_quoted(csv, at);
    size_t length = strcspn(at, (char[]){csv->separator, '\n', '\0'});
    g_string_append_len(csv->row, at, (gssize)length);
    while (csv->row->len > start && g_ascii_isspace(csv->row->str[csv->row->len - 1]))
        g_string_truncate(csv->row, csv->row->len - 1);
    g_string_append_c(csv->row, '\0');
    return at + length;
}

/* Returns where the next row starts. */
static const char *read_row(Csv *csv, const char *at)
{
    g_string_truncate(csv->row, 0);
    g_array_set_size(csv->fields, 0);
    csv->cut = false;
    at = read_field(csv, at);
    while (*at == csv->separator)
        at = read_field(csv, at + 1);
    return at + (*at == '\n');
}

bool csv_next(Csv *csv)
{
    while (*csv->next) {
        csv->line = csv->next_line++;
        csv->next = read_row(csv, csv->next);
        if (csv->row->len > csv->fields->len)
            return true;
    }
    return false;
}

static bool take_header(Csv *csv, const char *line, const char *key_column)
{
    if (!strcasestr(line, key_column))
        return false;
    for (const char *separator = ",;\t|"; *separator; separator++) {
        csv->separator = *separator;
        read_row(csv, line);
        g_ptr_array_set_size(csv->header, 0);
        for (unsigned i = 0; i < csv->fields->len && i <= MAX_CSV_COLUMNS; i++)
            g_ptr_array_add(csv->header, g_strdup(csv_text(csv, (int)i)));
        if (csv->header->len > 1 && csv_column(csv, key_column) >= 0)
            return true;
    }
    return false;
}

/* Lines are tried one by one, since a stray quote in a program's output must not join them. */
static bool find_header(Csv *csv, const char *key_column)
{
    while (*csv->next) {
        size_t length = strcspn(csv->next, "\n");
        g_autofree char *line = g_strndup(csv->next, length);
        csv->next += length + (csv->next[length] == '\n');
        csv->line = csv->next_line++;
        if (take_header(csv, line, key_column))
            return true;
    }
    return false;
}

/* Writes the number as C spells it, if it is one where `decimal` is the decimal mark. */
static bool normalize_number(const char *text, char decimal, GString *plain)
{
    static const char *const spaces[] = {" ", "'", "\u00a0", "\u202f", "\u2019"};
    g_string_truncate(plain, 0);
    if (*text == '-' || *text == '+')
        g_string_append_c(plain, *text++);
    size_t digits = strspn(text, "0123456789");
    bool may_group = digits >= 1 && digits <= 3 && *text != '0';
    for (;;) {
        g_string_append_len(plain, text, (gssize)digits);
        text += digits;
        size_t mark = *text == (decimal == '.' ? ',' : '.');
        for (size_t i = 0; i < G_N_ELEMENTS(spaces); i++)
            if (g_str_has_prefix(text, spaces[i]))
                mark = strlen(spaces[i]);
        if (!mark)
            break;
        text += mark;
        digits = strspn(text, "0123456789");
        if (!may_group || digits != 3)
            return false;
    }
    if (*text == decimal) {
        g_string_append_c(plain, '.');
        text++;
    }
    g_string_append(plain, text);
    return strspn(text, "0123456789eE+-") == strlen(text);
}

static bool parse_number(const char *text, char decimal, double *value)
{
    char *end = NULL;
    if (text[strspn(text, "0123456789")] == '\0') {
        *value = g_ascii_strtod(text, &end);
        return end != text && isfinite(*value);
    }
    g_autoptr(GString) plain = g_string_new("");
    if (!normalize_number(text, decimal, plain))
        return false;
    *value = g_ascii_strtod(plain->str, &end);
    return end != plain->str && *end == '\0' && isfinite(*value);
}

/* "1,234" may be read in two ways, but "0,5" and "1.234.567" in one. The commoner way decides. */
static char find_decimal_mark(Csv *csv)
{
    const char *first_row = csv->next;
    size_t first_line = csv->next_line;
    long points = 0;
    while (csv_next(csv)) {
        for (unsigned i = 0; i < csv->fields->len; i++) {
            const char *text = csv_text(csv, (int)i);
            double value = 0;
            if (strpbrk(text, ".,"))
                points += parse_number(text, '.', &value) - parse_number(text, ',', &value);
        }
    }
    csv->next = first_row;
    csv->next_line = first_line;
    if (points != 0)
        return points > 0 ? '.' : ',';
    return csv->separator == ',' ? '.' : '\0';
}

Csv *csv_open(const char *path, const char *key_column, GError **error)
{
    char *text = input_read_text(path, error);
    if (!text)
        return NULL;
    g_autoptr(Csv) csv = g_new(Csv, 1);
    *csv = (Csv){
        .path = g_strdup(path),
        .text = text,
        .next = text,
        .next_line = 1,
        .header = g_ptr_array_new_with_free_func(g_free),
        .row = g_string_new(""),
        .fields = g_array_new(FALSE, FALSE, sizeof(size_t)),
    };
    if (!find_header(csv, key_column)) {
        logparse_fail(error, LOGPARSE_ERROR_FORMAT, "%s: no header row with a column \"%s\"", path,
                      key_column);
        return NULL;
    }
    if (csv->header->len > MAX_CSV_COLUMNS) {
        logparse_fail(error, LOGPARSE_ERROR_LIMIT,
                      "%s:%zu: the header passes the limit of %d columns", path, csv->line,
                      MAX_CSV_COLUMNS);
        return NULL;
    }
    csv->decimal = find_decimal_mark(csv);
    return g_steal_pointer(&csv);
}

void csv_free(Csv *csv)
{
    g_free(csv->path);
    g_free(csv->text);
    g_ptr_array_unref(csv->header);
    g_string_free(csv->row, TRUE);
    g_array_unref(csv->fields);
    g_free(csv);
}

int csv_column_count(const Csv *csv)
{
    return (int)csv->header->len;
}

const char *csv_column_name(const Csv *csv, int column)
{
    return csv->header->pdata[column];
}

int csv_column(const Csv *csv, const char *name)
{
    for (int column = 0; column < csv_column_count(csv); column++)
        if (g_ascii_strcasecmp(csv_column_name(csv, column), name) == 0)
            return column;
    return -1;
}

bool csv_is_cut(const Csv *csv)
{
    return csv->cut;
}

size_t csv_line(const Csv *csv)
{
    return csv->line;
}

const char *csv_text(const Csv *csv, int column)
{
    if (column < 0 || (unsigned)column >= csv->fields->len)
        return "";
    return csv->row->str + g_array_index(csv->fields, size_t, column);
}

bool csv_number(const Csv *csv, int column, double *value, GError **error)
{
    const char *text = csv_text(csv, column);
    *value = NAN;
    if (!*text || g_ascii_strcasecmp(text, "n/a") == 0 || g_ascii_strcasecmp(text, "nan") == 0)
        return true;
    const char *cause = "is not a number";
    if (parse_number(text, csv->decimal ? csv->decimal : '.', value)) {
        if (csv->decimal || !strpbrk(text, ".,"))
            return true;
        cause = "may have a decimal mark or a thousands separator, and nothing in the file shows "
                "which: save it without thousands separators";
    } else if (parse_number(text, csv->decimal == ',' ? '.' : ',', value)) {
        cause = "does not have the same decimal mark as the rest of the file";
    }
    return logparse_fail(error, LOGPARSE_ERROR_FORMAT, "%s:%zu: %s: \"%.60s\" %s", csv->path,
                         csv->line, csv_column_name(csv, column), text, cause);
}

void csv_append_text(GString *out, const char *text)
{
    char first = text[strspn(text, " ")];
    bool quoted = strpbrk(text, ",;\"\n\r\t") != NULL;
    if (quoted)
        g_string_append_c(out, '"');
    if (first && strchr("=+-@\t\r\n", first))
        g_string_append_c(out, '\'');
    for (; *text; text++) {
        if (*text == '"')
            g_string_append_c(out, '"');
        g_string_append_c(out, *text);
    }
    if (quoted)
        g_string_append_c(out, '"');
}

void csv_append_number(GString *out, double value)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    if (fabs(value) < 1e18 && value == round(value))
        g_string_append_printf(out, "%lld", (long long)value);
    else if (!isnan(value))
        g_string_append(out, g_ascii_formatd(digits, sizeof digits, "%.15g", value));
}
