/* values.c: lists, commands, flags, counts and durations. */
#include "sim/sweep/values.h"

#include <string.h>

#define MAX_SECONDS (365 * 86400.0)

/* The first of the characters `wanted` that is not quoted, or else the text's end. NULL if a quote
 * is left open before that. */
static const char *find_unquoted(const char *text, const char *wanted)
{
    char quote = '\0';
    for (; *text && (quote || !strchr(wanted, *text)); text++) {
        if (*text == '\\' && quote != '\'' && text[1])
            text++;
        else if (*text == quote)
            quote = '\0';
        else if (!quote && (*text == '\'' || *text == '"'))
            quote = *text;
    }
    return quote ? NULL : text;
}

bool value_cut_comment(char *line, GError **error)
{
    const char *at = find_unquoted(line, "#");
    while (at && *at && at > line && !g_ascii_isspace(at[-1]))
        at = find_unquoted(at + 1, "#");
    if (!at)
        return fail_input(error, "a quote is not closed");
    line[at - line] = '\0';
    return true;
}

void value_use_plain_spaces(char *line)
{
    /* U+00A0 is the two bytes C2 A0 in UTF-8. Search for the first, and then check for both. */
    for (const char *at = line; (at = find_unquoted(at, "\xc2")) && *at; at++)
        if (g_str_has_prefix(at, "\u00a0"))
            memset(line + (at - line), ' ', strlen("\u00a0"));
}

char *value_text(const char *text, GError **error)
{
    char *plain = g_shell_unquote(text, error);
    if (!plain || *plain)
        return plain;
    g_free(plain);
    fail_input(error, "a value is empty");
    return NULL;
}

char **value_list(const char *text, GError **error)
{
    g_autoptr(GStrvBuilder) items = g_strv_builder_new();
    for (const char *end = text; *end; text = end + 1) {
        end = find_unquoted(text, ",");
        end = end ? end : strchr(text, '\0');
        g_autofree char *written = g_strstrip(g_strndup(text, end - text));
        g_autofree char *item = value_text(written, error);
        if (!item)
            return NULL;
        g_strv_builder_add(items, item);
    }
    return g_strv_builder_end(items);
}

char **value_command(const char *text, GError **error)
{
    const char *special = find_unquoted(text, "<>|;&");
    if (special && *special) {
        fail_input(error, "no shell reads a command, so %c has no meaning: quote it, or write %s",
                   *special, "sh -c '...'");
        return NULL;
    }
    char **words = NULL;
    g_shell_parse_argv(text, NULL, &words, error);
    return words;
}

char *value_join_words(char *const *words)
{
    GString *text = g_string_new(NULL);
    for (char *const *word = words; *word; word++) {
        bool plain = **word && !strpbrk(*word, " \t\n'\"\\<>|;&#$`*?()");
        g_autofree char *quoted = plain ? g_strdup(*word) : g_shell_quote(*word);
        g_string_append_printf(text, "%s%s", word > words ? " " : "", quoted);
    }
    return g_string_free(text, false);
}

/* A quote that is left open stays, so that the value is refused. */
static char *unquoted(const char *text)
{
    char *plain = g_shell_unquote(text, NULL);
    return plain ? g_strstrip(plain) : g_strdup(text);
}

bool value_flag(const char *written, bool *flag, GError **error)
{
    g_autofree char *text = unquoted(written);
    static const char *const words[] = {"no", "yes", "false", "true", "off", "on", "0", "1"};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        if (g_ascii_strcasecmp(text, words[i]) == 0) {
            *flag = i % 2;
            return true;
        }
    }
    return fail_input(error, "expected yes or no");
}

bool value_count(const char *written, uint64_t most, uint64_t *count, GError **error)
{
    g_autofree char *text = unquoted(written);
    return g_ascii_string_to_unsigned(text, 10, 1, most, count, NULL) ||
           fail_input(error, "expected a whole number from 1 to %" G_GUINT64_FORMAT, most);
}

static double seconds_in(const char *unit)
{
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"", 1},        {"s", 1},        {"sec", 1},     {"second", 1},   {"seconds", 1},
                 {"m", 60},      {"min", 60},     {"minute", 60}, {"minutes", 60}, {"h", 3600},
                 {"hour", 3600}, {"hours", 3600}, {"d", 86400},   {"day", 86400},  {"days", 86400}};
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
        if (g_ascii_strcasecmp(unit, units[i].name) == 0)
            return units[i].seconds;
    return 0;
}

bool value_seconds(const char *written, double *seconds, GError **error)
{
    g_autofree char *text = unquoted(written);
    char *unit;
    double number = g_ascii_strtod(text, &unit);
    *seconds = number * seconds_in(unit + strspn(unit, " \t"));
    return (*seconds > 0 && *seconds <= MAX_SECONDS) || g_ascii_strcasecmp(text, "none") == 0 ||
           fail_input(error,
                      "expected a time of up to 365 d, such as 90 s, 10 min or 2 h; or none");
}

char *value_format_seconds(double seconds)
{
    if (seconds < 120)
        return g_strdup_printf("%.*f s", seconds < 10, seconds);
    if (seconds < 7200)
        return g_strdup_printf("%.0f min", seconds / 60);
    return g_strdup_printf("%.1f h", seconds / 3600);
}
