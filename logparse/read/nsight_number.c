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
 * three digits, which is what tells them from a decimal mark. In India, all groups but the last
 * have two. */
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
        if (!may_group || (digits != 3 && !(digits == 2 && separator_length(text + 2, mark))))
            return NAN;
    }
    if (*text == (char)mark) {
        g_string_append_c(plain, '.');
        text++;
    }
    return strchr(text, '.') ? NAN : csv_parse_number(g_string_append(plain, text)->str);
}

/* "96" from "96 (32; 32; 32)", which --print-metric-instances prints. */
static char *aggregate_of(const char *text)
{
    size_t length = g_str_has_suffix(text, ")") ? strcspn(text, "(") : strlen(text);
    return g_strchomp(g_strndup(text, length));
}

/* The raw page prints some values as C's %f does, which need not follow the locale of the rest. */
static DecimalMark mark_of_six_decimals(const char *text)
{
    enum { DECIMALS = 6 };
    const char *mark = text + strspn(text, DIGITS);
    bool is_such = (*mark == '.' || *mark == ',') && strlen(mark + 1) == DECIMALS &&
                   strspn(mark + 1, DIGITS) == DECIMALS;
    return is_such ? (DecimalMark)*mark : DECIMAL_UNKNOWN;
}

/* "1,234" can be read with either mark, but "0,5" and "1.234.567" with only one. */
void nsight_vote(MarkVotes *votes, const char *text, bool is_count)
{
    if (!strpbrk(text, ".,"))
        return;
    g_autofree char *number = aggregate_of(text);
    bool as_point = !isnan(parse(number, DECIMAL_POINT));
    bool as_comma = !isnan(parse(number, DECIMAL_COMMA));
    if (mark_of_six_decimals(number))
        votes->likely += as_point - as_comma;
    else if (as_point != as_comma)
        votes->certain += as_point - as_comma;
    else if (as_point && is_count && strpbrk(number, ".,"))
        votes->grouped += strchr(number, ',') ? 1 : -1;
}

DecimalMark nsight_decimal_mark(MarkVotes votes, char separator)
{
    long lead = votes.certain;
    /* Nsight Compute separates fields by commas, and never prints three decimals. */
    if (lead == 0 && separator == ',')
        lead = votes.grouped;
    if (lead == 0)
        lead = votes.likely;
    if (lead != 0)
        return lead > 0 ? DECIMAL_POINT : DECIMAL_COMMA;
    return separator == ',' ? DECIMAL_POINT : DECIMAL_UNKNOWN;
}

bool nsight_number(const Csv *csv, int column, DecimalMark mark, double *value, GError **error)
{
    g_autofree char *text = aggregate_of(csv_text(csv, column));
    if (mark_of_six_decimals(text))
        mark = mark_of_six_decimals(text);
    *value = parse(text, mark == DECIMAL_UNKNOWN ? DECIMAL_POINT : mark);
    if (!*text || g_ascii_strcasecmp(text, "n/a") == 0 || g_ascii_strcasecmp(text, "nan") == 0 ||
        g_ascii_strcasecmp(text, "(!) n/a") == 0 || g_ascii_strcasecmp(text, "no data") == 0)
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
