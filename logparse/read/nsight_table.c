/* nsight_table.c: the rows and columns of the two pages, and their units. */
#include "logparse/read/nsight_table.h"

#include <math.h>

#include "logparse/base/bounds.h"
#include "logparse/base/csv.h"
#include "logparse/base/names.h"
#include "logparse/base/text.h"
#include "logparse/model/run_builder.h"
#include "logparse/read/nsight_number.h"

#define GPU_NAME_METRIC "device__attribute_display_name"

struct nsight_table {
    GHashTable *values;   /* metric or label -> GArray */
    GHashTable *launches; /* "process:ID" -> its index */
    GArray *scales;       /* raw page: for each column, the factor to base units */
    DecimalMark decimal_mark;
};

NsightTable *nsight_table_new(void)
{
    NsightTable table = {
        .values = caseless_table_new(g_free, (GDestroyNotify)g_array_unref),
        .launches = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .scales = g_array_new(FALSE, FALSE, sizeof(double)),
    };
    return g_memdup2(&table, sizeof table);
}

void nsight_table_free(NsightTable *table)
{
    g_hash_table_unref(table->values);
    g_hash_table_unref(table->launches);
    g_array_unref(table->scales);
    g_free(table);
}

void nsight_table_request(NsightTable *table, const char *name, const char *metric)
{
    GArray *values = g_hash_table_lookup(table->values, metric);
    if (!values) {
        values = g_array_new(FALSE, FALSE, sizeof(double));
        g_hash_table_insert(table->values, g_strdup(metric), values);
    }
    g_hash_table_insert(table->values, g_strdup(name), g_array_ref(values));
}

const GArray *nsight_table_values(const NsightTable *table, const char *metric)
{
    const GArray *values = g_hash_table_lookup(table->values, metric);
    return values && values->len ? values : NULL;
}

/* ---- Units ---------------------------------------------------------------------------------- */

static double scale_of_word(const char *word)
{
    static const char *const bases[] = {"byte", "b",      "hz",      "s",      "second", "cycle",
                                        "inst", "sector", "request", "thread", NULL};
    static const struct {
        const char *prefix;
        double scale;
    } prefixes[] = {{"ki", 0x1p10}, {"mi", 0x1p20}, {"gi", 0x1p30}, {"k", 1e3}, {"m", 1e6},
                    {"g", 1e9},     {"t", 1e12},    {"u", 1e-6},    {"n", 1e-9}};
    if (g_str_equal(word, "ms") || g_str_equal(word, "msecond"))
        return 1e-3;
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
        if (g_str_has_prefix(word, prefixes[i].prefix) &&
            g_strv_contains(bases, word + strlen(prefixes[i].prefix)))
            return prefixes[i].scale;
    return 1;
}

/* 1e6 for "Mbyte", 1e9 for "cycle/nsecond". Nsight Compute's base unit of time is "ns". */
static double scale_of_unit(const char *unit)
{
    g_autoptr(GString) text = g_string_ascii_down(g_string_new(unit));
    /* The micro sign is the only part of a unit that is not ASCII. In a file that is not UTF-8,
     * such as one in Windows-1252, it arrives as a replacement character. */
    g_string_replace(text, "\u00b5", "u", 0);
    g_string_replace(text, REPLACEMENT_CHARACTER, "u", 0);
    char *denominator = text->str;
    const char *numerator = strsep(&denominator, "/");
    if (denominator)
        return scale_of_word(numerator) / scale_of_word(denominator);
    static const char *const seconds[] = {"s", "ms", "us", "ns", NULL};
    bool is_time = g_str_has_suffix(numerator, "second") || g_strv_contains(seconds, numerator);
    return scale_of_word(numerator) * (is_time ? 1e9 : 1);
}

/* ---- Rows ----------------------------------------------------------------------------------- */

static const char *field(const Csv *csv, const char *column)
{
    return csv_text(csv, csv_column(csv, column));
}

/* Reads a size such as "(32, 8, 1)". */
static void parse_size(const char *text, unsigned size[3])
{
    for (int i = 0; i < 3 && (text = strpbrk(text, "0123456789")); i++)
        size[i] = (unsigned)g_ascii_strtoull(text, (char **)&text, 10);
}

/* The row's launch, added if it is new. */
static unsigned launch_of_row(NsightTable *table, Run *run, const Csv *csv)
{
    char *key = g_strconcat(field(csv, "Process ID"), ":", field(csv, "ID"), NULL);
    void *index = NULL;
    if (g_hash_table_lookup_extended(table->launches, key, NULL, &index)) {
        g_free(key);
        return GPOINTER_TO_UINT(index);
    }
    g_hash_table_insert(table->launches, key, GUINT_TO_POINTER(run->launches->len));
    Launch *launch = run_add_launch(run, kernel_name(field(csv, "Kernel Name")));
    launch->stream = (unsigned)g_ascii_strtoull(field(csv, "Stream"), NULL, 10);
    parse_size(field(csv, "Grid Size"), launch->grid);
    parse_size(field(csv, "Block Size"), launch->block);
    if (!run->command && *field(csv, "Process Name"))
        run->command = g_strdup(field(csv, "Process Name"));
    return run->launches->len - 1;
}

/* Stores one value, if its metric was requested. Sections of the details page repeat some labels
 * for slightly different metrics, so only a launch's first value is kept. */
static bool read_value(NsightTable *table, Run *run, const Csv *csv, const char *name, int column,
                       unsigned launch, double scale, GError **error)
{
    if (!run->gpu.name && g_ascii_strcasecmp(name, GPU_NAME_METRIC) == 0)
        run->gpu.name = g_strdup(csv_text(csv, column));
    GArray *values = g_hash_table_lookup(table->values, name);
    double value = NAN, none = NAN;
    if (values && !nsight_number(csv, column, table->decimal_mark, &value, error))
        return false;
    if (isnan(value))
        return true;
    while (values->len <= launch)
        g_array_append_val(values, none);
    if (isnan(g_array_index(values, double, launch)))
        g_array_index(values, double, launch) = value * scale;
    return true;
}

static bool read_launch_row(NsightTable *table, Run *run, const Csv *csv, int name_column,
                            GError **error)
{
    unsigned launch = launch_of_row(table, run, csv);
    if (launch >= MAX_LISTED_LAUNCHES)
        return logparse_fail(error, LOGPARSE_ERROR_LIMIT,
                             "%s:%zu: more than the limit of %d launches", run->path, csv_line(csv),
                             MAX_LISTED_LAUNCHES);
    if (name_column >= 0)
        return read_value(table, run, csv, csv_text(csv, name_column),
                          csv_column(csv, "Metric Value"), launch,
                          scale_of_unit(field(csv, "Metric Unit")), error);
    if (table->scales->len == 0 && launch == 0)
        run_warn(run, "%s:%zu: no row of units is above this one, so base units are assumed",
                 run->path, csv_line(csv));
    for (int column = 0; column < csv_column_count(csv); column++)
        if (!read_value(table, run, csv, csv_column_name(csv, column), column, launch,
                        table->scales->len ? g_array_index(table->scales, double, column) : 1,
                        error))
            return false;
    return true;
}

static void read_units_row(NsightTable *table, const Csv *csv)
{
    g_array_set_size(table->scales, csv_column_count(csv));
    for (int column = 0; column < csv_column_count(csv); column++)
        g_array_index(table->scales, double, column) = scale_of_unit(csv_text(csv, column));
}

/* Tells a launch's row from the program's output and from small tables such as NUMA affinity,
 * which may come between them. */
static bool is_launch_row(const Csv *csv, const char *id, int name_column)
{
    int kernel = csv_column(csv, "Kernel Name");
    bool has_metrics = *csv_text(csv, name_column);
    for (int column = kernel + 1; name_column < 0 && column < csv_column_count(csv); column++)
        has_metrics = has_metrics || *csv_text(csv, column);
    return g_ascii_isdigit(*id) && *csv_text(csv, kernel) && has_metrics;
}

/* Several exports may be concatenated in one file, provided that they have the same columns. */
static bool check_header_row(const Run *run, const Csv *csv, GError **error)
{
    for (int column = 0; column < csv_column_count(csv); column++)
        if (g_ascii_strcasecmp(csv_text(csv, column), csv_column_name(csv, column)) != 0)
            return logparse_fail(error, LOGPARSE_ERROR_FORMAT,
                                 "%s:%zu: a second export with other columns starts here; put each "
                                 "in a file of its own",
                                 run->path, csv_line(csv));
    return true;
}

bool nsight_table_read(NsightTable *table, Run *run, GError **error)
{
    g_autoptr(Csv) csv = csv_open_unchecked(run->path, "Kernel Name", error);
    if (!csv)
        return false;
    table->decimal_mark = nsight_find_decimal_mark(csv);
    int id_column = csv_column(csv, "ID"), name_column = csv_column(csv, "Metric Name");
    if (id_column < 0 || (name_column >= 0 && csv_column(csv, "Metric Value") < 0))
        return logparse_fail(error, LOGPARSE_ERROR_FORMAT, "%s:%zu: the header has no \"%s\"",
                             run->path, csv_line(csv), id_column < 0 ? "ID" : "Metric Value");
    bool under_header = true, good = true;
    while (good && csv_next(csv)) {
        const char *id = csv_text(csv, id_column);
        bool is_header = g_ascii_strcasecmp(id, "ID") == 0;
        if (csv_is_cut(csv))
            run_warn(run, "%s:%zu: the file is cut short in this row, which is left out", run->path,
                     csv_line(csv));
        else if (is_header)
            good = check_header_row(run, csv, error);
        else if (!*id && under_header)
            read_units_row(table, csv);
        else if (is_launch_row(csv, id, name_column))
            good = read_launch_row(table, run, csv, name_column, error);
        under_header = is_header || (under_header && !*id);
    }
    return good;
}
