/* sst_stats.c: reads the text form of SST's statistics. */
#include "sim/sweep/sst_stats.h"

#include "sim/base/text_file.h"
#include "sim/stats/run_files.h"

#include <string.h>

#define SEPARATOR " : "

enum { MAX_MIB = 1024 };

static json_t *read_fields(char *text)
{
    json_t *fields = json_object();
    for (char *value; (value = strsep(&text, ";"));) {
        char *key = strsep(&value, "="), *end = NULL;
        double number = value ? g_ascii_strtod(value, &end) : 0;
        if (end != value)
            json_object_set_new(fields, g_strstrip(key), json_from_double(number));
    }
    return fields;
}

json_t *sst_stats_read(const char *run, GError **error)
{
    g_autofree char *path = g_build_filename(run, SST_STATISTICS_FILE, NULL);
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return json_object();
    g_autofree char *text = text_file_read(path, MAX_MIB, error);
    json_t *stats = text ? json_object() : NULL;
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
        char *kind = strstr(line, SEPARATOR);
        char *fields = kind ? strstr(kind + 1, SEPARATOR) : NULL;
        if (!fields)
            continue;
        *kind = '\0';
        json_object_set_new(stats, g_strstrip(line), read_fields(fields + strlen(SEPARATOR)));
    }
    return stats;
}

/* Removes the instance number from a component's name, as in "l1gcache12.Hits" or "l2_3:port.Hits".
 * Digits after a single letter are part of the name, so "l2.Hits" is unchanged. */
static char *without_number(const char *name)
{
    size_t end = strcspn(name, ".:"), stem = end;
    while (stem > 0 && g_ascii_isdigit(name[stem - 1]))
        stem--;
    if (stem < 2 || stem == end)
        return g_strdup(name);
    stem -= name[stem - 1] == '_';
    return g_strdup_printf("%.*s%s", (int)stem, name, name + end);
}

json_t *sst_stats_sum(json_t *stats)
{
    g_autoptr(json_t) sums = json_object();
    const char *name, *field;
    json_t *fields, *value;
    json_object_foreach (stats, name, fields) {
        g_autofree char *group = without_number(name);
        json_object_foreach (fields, field, value) {
            double before = json_number_value(json_object_get(sums, group));
            if (g_str_has_prefix(field, "Sum."))
                json_object_set_new(sums, group,
                                    json_from_double(before + json_number_value(value)));
        }
    }
    return json_object_size(sums) ? g_steal_pointer(&sums) : NULL;
}
