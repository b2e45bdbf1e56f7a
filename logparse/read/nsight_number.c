/* nsight_number.c: removes thousands separators, and works out a file's decimal mark. */
#include "logparse/read/nsight_number.h"

#include <math.h>

#include "logparse/base/text.h"

#define DIGITS "0123456789"

static DecimalMark other_mark(DecimalMark mark)
{
    return mark == DECIMAL_COMMA ? DECIMAL_POINT : DECIMAL_COMMA;
}

/* The length of the thousands separator that `text` starts with, or 0. In a file that is not UTF-8,
 * such as one in Windows-1252, a no-break space arrives as a replacement character. */
static size_t separator_length(const char *text, DecimalMark mark)
{
    static const char *const separators[] = {" ", "\u00a0", "\u202f",
                                             "'", "\u2019", REPLACEMENT_CHARACTER};
    if (*text == (char)other_mark(mark))
        return 1;
    for (size_t i = 0; i < G_N_ELEMENTS(separators); i++)
        if (g_str_has_prefix(text, separators[i]))
            return strlen(separators[i]);
    return 0;
}

/* NAN unless `text` is a number with this decimal mark. Separators must stand between groups of
 * three digits, which is what tells them from a decimal mark. */
static double parse(const char *text, DecimalMark mark)
{
    if (text[strspn(text, DIGITS)] == '\0')
        return csv_parse_number(text);
    g_autoptr(GString) plain = g_string_new("");
    if (*text == '-' || *text == '+')
        g_string_append_c(plain, *text++);
    size_t digits = strspn(text, DIGITS);
    bool may_group = digits >= 1 && digits <= 3 && *text != '0';
    for (;;) {
        g_string_append_len(plain, text, (gssize)digits);
        text += digits;
        size_t separator = separator_length(text, mark);
        if (separator == 0)
            break;
        text += separator;
        digits = strspn(text, DIGITS);
        if (!may_group || digits != 3)
            return NAN;
    }
    if (*text == (char)mark) {
        g_string_append_c(plain, '.');
        text++;
    }
    return strchr(text, '.') ? NAN : csv_parse_number(g_string_append(plain, text)->str);
}

/* "1,234" can be read with either mark, but "0,5" and "1.234.567" with only one. Each field of the
 * second kind is a vote. */
DecimalMark nsight_find_decimal_mark(Csv *csv)
{
    long lead_of_point = 0;
    while (csv_next(csv)) {
        for (int column = 0; column < csv_column_count(csv); column++) {
            const char *text = csv_text(csv, column);
            if (strpbrk(text, ".,"))
                lead_of_point +=
                    !isnan(parse(text, DECIMAL_POINT)) - !isnan(parse(text, DECIMAL_COMMA));
        }
    }
    csv_rewind(csv);
    if (lead_of_point != 0)
        return lead_of_point > 0 ? DECIMAL_POINT : DECIMAL_COMMA;
    return csv_separator(csv) == ',' ? DECIMAL_POINT : DECIMAL_UNKNOWN;
}

bool nsight_number(const Csv *csv, int column, DecimalMark mark, double *value, GError **error)
{
    const char *text = csv_text(csv, column);
    *value = parse(text, mark == DECIMAL_UNKNOWN ? DECIMAL_POINT : mark);
    if (!*text || g_ascii_strcasecmp(text, "n/a") == 0 || g_ascii_strcasecmp(text, "nan") == 0)
        return true;
    if (isnan(*value))
        return csv_fail(csv, column,
                        isnan(parse(text, other_mark(mark)))
                            ? "is not a number"
                            : "does not have the same decimal mark as the rest of the file",
                        error);
    if (mark == DECIMAL_UNKNOWN && strpbrk(text, ".,"))
        return csv_fail(csv, column,
                        "may have a decimal mark or a thousands separator, and nothing in the file "
                        "shows which: save it without thousands separators",
                        error);
    return true;
}
