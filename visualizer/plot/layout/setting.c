/* setting.c: each type of setting, to and from text. */
#include "visualizer/plot/layout/setting.h"

#include <math.h>

#include "logparse/base/error.h"
#include "visualizer/plot/draw/colormap.h"

#define FIELD(type, setting, record) (*(type *)((char *)(record) + (setting)->offset))

static const SettingChoice flag_choices[] = {{"false", NULL}, {"true", NULL}, {NULL, NULL}};

const Setting *setting_find(const Setting *table, const char *key)
{
    for (; table->key; table++)
        if (g_ascii_strcasecmp(table->key, key) == 0)
            return table;
    return NULL;
}

static bool fail_invalid(const Setting *setting, const char *text, const char *wanted,
                         GError **error)
{
    return logparse_fail(error, LOGPARSE_ERROR_FORMAT, "%s must be %s, not \"%s\"", setting->key,
                         wanted, text);
}

/* Takes numbers as axes show them, such as 12.5k or 1,500. */
static bool parse_number(const Setting *setting, const char *text, double *field, GError **error)
{
    static const char prefixes[] = "kMGT";
    g_auto(GStrv) groups = g_strsplit(text, ",", -1);
    bool grouped = true;
    for (unsigned i = 1; groups[0] && groups[i]; i++)
        grouped &= strspn(groups[i], "0123456789") == 3;
    g_autofree char *digits = g_strstrip(g_strjoinv("", groups));
    char *end;
    double number = g_ascii_strtod(digits, &end);
    const char *prefix = *end && end != digits ? strchr(prefixes, *end) : NULL;
    if (prefix) {
        number *= pow(1000, prefix - prefixes + 1);
        end++;
    }
    if (*end || !grouped || !isfinite(number))
        return fail_invalid(setting, text, "a number", error);
    *field = *digits ? number : NAN;
    return true;
}

static bool parse_uint(const Setting *setting, const char *text, unsigned *field, GError **error)
{
    guint64 number;
    if (!g_ascii_string_to_unsigned(text, 10, setting->min, setting->max, &number, NULL)) {
        g_autofree char *wanted =
            g_strdup_printf("a whole number from %u to %u", setting->min, setting->max);
        return fail_invalid(setting, text, wanted, error);
    }
    *field = number;
    return true;
}

static bool parse_choice(const Setting *setting, const SettingChoice *choices, const char *text,
                         unsigned *field, GError **error)
{
    g_autoptr(GString) wanted = g_string_new(NULL);
    for (unsigned i = 0; choices[i].name; i++) {
        if (g_ascii_strcasecmp(choices[i].name, text) == 0) {
            *field = i;
            return true;
        }
        g_string_append(wanted, i == 0 ? "" : choices[i + 1].name ? ", " : " or ");
        g_string_append(wanted, choices[i].name);
    }
    return fail_invalid(setting, text, wanted->str, error);
}

bool setting_parse(const Setting *setting, void *record, const char *text, GError **error)
{
    unsigned flag = 0;
    switch (setting->type) {
    case SETTING_TEXT:
        g_free(FIELD(char *, setting, record));
        FIELD(char *, setting, record) = g_strdup(text);
        return true;
    case SETTING_NUMBER:
        return parse_number(setting, text, &FIELD(double, setting, record), error);
    case SETTING_UINT:
    case SETTING_RUN:
        return parse_uint(setting, text, &FIELD(unsigned, setting, record), error);
    case SETTING_BOOL:
        if (!parse_choice(setting, flag_choices, text, &flag, error))
            return false;
        FIELD(bool, setting, record) = flag;
        return true;
    case SETTING_CHOICE:
        return parse_choice(setting, setting->choices, text, &FIELD(unsigned, setting, record),
                            error);
    case SETTING_COLORMAP:
        if (*text && !colormap_find(text))
            return fail_invalid(setting, text, "the name of a colormap", error);
        FIELD(const Colormap *, setting, record) = colormap_find(text);
        return true;
    }
    g_assert_not_reached();
}

static char *format_number(double number)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    return g_strdup(isnan(number) ? "" : g_ascii_formatd(text, sizeof text, "%.15g", number));
}

static char *format_colormap(const Colormap *colormap)
{
    return g_strdup(colormap ? colormap_name(colormap) : "");
}

char *setting_format(const Setting *setting, const void *record)
{
    switch (setting->type) {
    case SETTING_TEXT:
        return g_strdup(FIELD(char *, setting, record));
    case SETTING_NUMBER:
        return format_number(FIELD(double, setting, record));
    case SETTING_UINT:
    case SETTING_RUN:
        return format_number(FIELD(unsigned, setting, record));
    case SETTING_BOOL:
        return g_strdup(flag_choices[FIELD(bool, setting, record)].name);
    case SETTING_CHOICE:
        return g_strdup(setting->choices[FIELD(unsigned, setting, record)].name);
    case SETTING_COLORMAP:
        return format_colormap(FIELD(const Colormap *, setting, record));
    }
    g_assert_not_reached();
}

void settings_init(const Setting *table, void *record)
{
    for (; table->key; table++)
        setting_parse(table, record, table->initial, NULL);
}

void settings_copy(const Setting *table, void *to, const void *from)
{
    for (; table->key; table++) {
        g_autofree char *text = setting_format(table, from);
        setting_parse(table, to, text, NULL);
    }
}

void settings_clear(const Setting *table, void *record)
{
    for (; table->key; table++)
        if (table->type == SETTING_TEXT)
            g_clear_pointer(&FIELD(char *, table, record), g_free);
}
