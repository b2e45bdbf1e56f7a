/* axis.c: looks for commas inside numbers, and for units that were left out. */
#include "sim/sweep/axis.h"

#include "sim/config/option.h"
#include "sim/runtime/process/console.h"

#include <math.h>

/* Digits in groups of three, or with a decimal comma; and perhaps a unit. */
#define THOUSANDS "^\\d{1,3}(,\\d{3})+(\\.\\d+)?[^\\d,]*$"
#define DECIMAL_COMMA "^\\d+,\\d+[^\\d,]*$"

static bool matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, 0, 0);
}

static bool check_commas(const char *place, const char *key, const char *written, GError **error)
{
    g_auto(GStrv) parts = g_regex_split_simple("\\s+,\\s*|,\\s+|(?<=\\D),", written, 0, 0);
    bool has_plain_separator = g_strv_length(parts) > 1;
    for (char **part = parts; *part; part++) {
        bool thousands = matches(THOUSANDS, *part);
        if (!thousands && !matches(DECIMAL_COMMA, *part))
            continue;
        if (has_plain_separator || matches(",0\\d", *part))
            return fail_input(error,
                              "%s: %.60s may be one number or several; write a number without "
                              "commas, and put a space after each comma of a list",
                              key, *part);
        if (thousands)
            console_warn("%s: %s: %s is read as a list, and not as one number", place, key, *part);
    }
    return true;
}

/* How far apart two positive numbers are, as a ratio. */
static double distance(double a, double b)
{
    return fabs(log(a / b));
}

/* `bare` has no unit, and `other` has one that is not the option's own. The likelier reading of
 * `bare` is the one that brings it nearer to `other`. */
static bool check_bare_number(const char *place, const Option *option, const char *bare,
                              const char *other, GError **error)
{
    char *end;
    double number = g_ascii_strtod(bare, &end), neighbour = g_ascii_strtod(other, NULL);
    if (*end || number <= 0)
        return true;
    if (distance(number, neighbour) <
        distance(number, neighbour * option_written_scale(option, other)))
        return fail_input(error,
                          "%s: %.60s has no unit, so it would be in %s, unlike %.60s; give each "
                          "value its unit",
                          option->key, bare, option->unit, other);
    console_warn("%s: %s: a value without a unit is in %s", place, option->key, option->unit);
    return true;
}

static bool has_other_unit(const Option *option, const char *value)
{
    double scale = option_written_scale(option, value);
    return scale != 0 && scale != 1;
}

static bool check_units(const char *place, const Option *option, char *const *values,
                        GError **error)
{
    /* Each value is compared with the last before it that has such a unit, or else the first. */
    char *const *other = values;
    while (*other && !has_other_unit(option, *other))
        other++;
    for (; *other && *values; values++) {
        if (has_other_unit(option, *values))
            other = values;
        else if (!check_bare_number(place, option, *values, *other, error))
            return false;
    }
    return true;
}

bool axis_check(const char *place, const char *key, const char *written, char *const *values,
                GError **error)
{
    const Option *option = option_find(key);
    if (option && option->type == OPTION_TEXT)
        return true;
    return check_commas(place, key, written, error) &&
           (!option || check_units(place, option, values, error));
}
