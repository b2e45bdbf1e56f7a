/* catalog.c: GPGPU-Sim's tags, the user's variables.txt, and the quirks of each version. */
#include "logparse/read/log/catalog.h"

#include "logparse/base/input.h"
#include "logparse/base/text.h"

#define CFLOG_TAG "CFLog"

typedef struct known_tag {
    const char *tag, *alias;
    Shape shape;
    const char *per;
    TimeKind time;
    unsigned bits;
    const char *unit, *group, *meaning;
} KnownTag;

static const KnownTag KNOWN_TAGS[] = {
#define TAG(tag, alias, shape, per, time, ...)                                                     \
    {tag, alias, SHAPE_##shape, per, TIME_##time, __VA_ARGS__},
#include "logparse/read/log/tags.def"
#undef TAG
};

static void describe(Metric *metric, const KnownTag *known)
{
    set_text(&metric->alias, known->alias);
    set_text(&metric->per, known->per);
    set_text(&metric->unit, known->unit);
    set_text(&metric->group, known->group);
    set_text(&metric->meaning, known->meaning);
    metric->shape = known->shape;
    metric->time = known->time;
    metric->wraps = known->bits == 32;
}

Catalog *catalog_new(void)
{
    Catalog *catalog = caseless_table_new(NULL, (GDestroyNotify)metric_free);
    for (size_t i = 0; i < G_N_ELEMENTS(KNOWN_TAGS); i++)
        describe(catalog_entry(catalog, KNOWN_TAGS[i].tag), &KNOWN_TAGS[i]);
    catalog_entry(catalog, "WarpIssueSlotBreakdown")->bin_stride = 1;
    catalog_entry(catalog, "WarpIssueDynamicIdBreakdown")->bin_stride = 32;
    return catalog;
}

Metric *catalog_entry(Catalog *catalog, const char *tag)
{
    Metric *entry = g_hash_table_lookup(catalog, tag);
    if (!entry) {
        entry = metric_new(tag);
        g_hash_table_insert(catalog, entry->tag, entry);
    }
    return entry;
}

static bool is_cflog_tag(const char *tag, guint64 *sm)
{
    size_t prefix = strlen(CFLOG_TAG);
    return g_ascii_strncasecmp(tag, CFLOG_TAG, prefix) == 0 &&
           g_ascii_string_to_unsigned(tag + prefix, 10, 0, G_MAXINT, sm, NULL);
}

Metric *catalog_describe(Catalog *catalog, const char *tag, bool *known)
{
    guint64 sm = 0;
    bool cflog = is_cflog_tag(tag, &sm);
    const Metric *entry = g_hash_table_lookup(catalog, cflog ? CFLOG_TAG : tag);
    Metric *metric = metric_new(tag);
    *known = entry != NULL;
    if (!entry)
        return metric;

    g_autofree char *alias = cflog ? g_strconcat(tag, "PTX", NULL) : g_strdup(entry->alias);
    describe(metric,
             &(KnownTag){tag, alias, entry->shape, entry->per, entry->time, entry->wraps ? 32 : 64,
                         entry->unit, entry->group, entry->meaning});
    metric->bins = g_strdupv(entry->bins);
    metric->sm = sm;
    metric->columns = entry->columns;
    metric->bin_stride = entry->bin_stride;
    metric->inner_bins = entry->inner_bins;
    return metric;
}

/* ---- variables.txt -------------------------------------------------------------------------- */

typedef enum variable_field { NAME, PLOT, RESET, LAYOUT, TYPE, FIELD_COUNT } VariableField;

static const struct {
    const char *plot, *layout;
    Shape shape;
} VARIABLE_SHAPES[] = {
    {"scalar", "scalar", SHAPE_SCALAR},     {"vector", "implicit", SHAPE_VECTOR},
    {"vector", "index", SHAPE_INDEXED},     {"vector2d", "index2d", SHAPE_INDEXED2D},
    {"sparse", "sparse", SHAPE_SPARSE},     {"stackedbar", "implicit", SHAPE_STACKED},
    {"stackedbar", "index", SHAPE_INDEXED},
};

static bool is_word(const char *text, const char *word)
{
    return g_ascii_strcasecmp(text, word) == 0;
}

/* The catalogue's entry for a variable. Its name may be a known tag, AerialVision's name for
 * one, or a new tag. */
static Metric *variable_entry(Catalog *catalog, const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(KNOWN_TAGS); i++)
        if (is_word(name, KNOWN_TAGS[i].alias) || is_word(name, KNOWN_TAGS[i].tag))
            return catalog_entry(catalog, KNOWN_TAGS[i].tag);
    Metric *entry = catalog_entry(catalog, name);
    set_text(&entry->alias, name);
    set_text(&entry->group, "User");
    set_text(&entry->meaning, "Defined in variables.txt");
    return entry;
}

/* Returns what is wrong with the line, or NULL. */
static const char *add_variable(Catalog *catalog, const char *line)
{
    g_auto(GStrv) fields = g_strsplit(line, ",", -1);
    if (g_strv_length(fields) != FIELD_COUNT)
        return "expected five fields: name, plot, reset, layout, type";
    for (char **field = fields; *field; field++)
        g_strstrip(*field);
    if (!*fields[NAME])
        return "the name is empty";
    if (!is_word(fields[RESET], "0") && !is_word(fields[RESET], "1"))
        return "reset must be 0 or 1";
    if (!is_word(fields[TYPE], "int") && !is_word(fields[TYPE], "float"))
        return "the type must be int or float";
    for (size_t i = 0; i < G_N_ELEMENTS(VARIABLE_SHAPES); i++) {
        if (!is_word(fields[PLOT], VARIABLE_SHAPES[i].plot) ||
            !is_word(fields[LAYOUT], VARIABLE_SHAPES[i].layout))
            continue;
        Metric *entry = variable_entry(catalog, fields[NAME]);
        entry->shape = VARIABLE_SHAPES[i].shape;
        entry->inner_bins = entry->shape == SHAPE_INDEXED && is_word(fields[PLOT], "stackedbar");
        if (is_word(fields[RESET], "1"))
            entry->time = TIME_LAUNCH;
        else if (entry->time == TIME_LAUNCH)
            entry->time = TIME_LEVEL;
        return NULL;
    }
    return "plot and layout must be scalar/scalar, vector/implicit, vector/index, "
           "vector2d/index2d, stackedbar/implicit, stackedbar/index or sparse/sparse";
}

bool catalog_read_variables(Catalog *catalog, const char *path, GError **error)
{
    g_autofree char *text = input_read_text(path, error);
    if (!text)
        return false;
    char *rest = text;
    for (size_t number = 1; rest; number++) {
        const char *line = g_strstrip(strsep(&rest, "\n"));
        const char *fault = *line && *line != '#' ? add_variable(catalog, line) : NULL;
        if (fault)
            return logparse_fail(error, LOGPARSE_ERROR_FORMAT, "%s:%zu: %s", path, number, fault);
    }
    return true;
}

/* ---- Versions ------------------------------------------------------------------------------- */

#define ISSUE_BINS "W1:4,W5:8,W9:12,W13:16,W17:20,W21:24,W25:28,W29:32"
#define OUTBOUND_STAGES                                                                            \
    "Unused,Fetch queue,Pushed to network,IcntInpBuf,At memory,Icnt2DRAM,DRAM start,DRAM end,"     \
    "DRAM output queue,DRAM"

/* The versions differ in their bins, and can be told apart by how many there are. */
static const struct {
    const char *tag;
    unsigned width;
    const char *labels;
} BIN_LABELS[] = {
    {"WarpDivergenceBreakdown", 11, "Idle,Data Hazard,Stall," ISSUE_BINS},
    {"WarpDivergenceBreakdown", 10, "Fetch Stalled,W0," ISSUE_BINS},
    {"LDmemlatdist", 15, OUTBOUND_STAGES ",2Sh_IcntInpBuf,At SM,Icnt2shd,Return queue,Writeback"},
    {"STmemlatdist", 10, OUTBOUND_STAGES},
};

static const char *const L2_TAGS[] = {"Ltworeadhit", "Ltworeadmiss", "Ltwowritehit",
                                      "Ltwowritemiss"};

static bool ever_falls(const Run *run, const Metric *metric)
{
    const Column *values = &metric_row(metric, 0)->values;
    for (size_t sample = 1; sample < run->samples->len; sample++) {
        double fall = column_get(values, sample - 1) - column_get(values, sample);
        if (fall > 0 && fall < WRAP / 2)
            return true;
    }
    return false;
}

/* The L2 tags were cumulative until 2013, and came back in 2019 as counts for each interval. */
static void infer_l2_time(Run *run)
{
    g_autoptr(GPtrArray) metrics = g_ptr_array_new();
    bool per_interval = run_metric(run, "ctas_completed") != NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(L2_TAGS); i++) {
        Metric *metric = (Metric *)run_metric(run, L2_TAGS[i]);
        if (metric && metric->rows->len && metric->time != TIME_LAUNCH) {
            g_ptr_array_add(metrics, metric);
            per_interval = per_interval || ever_falls(run, metric);
        }
    }
    for (unsigned i = 0; i < metrics->len; i++)
        ((Metric *)metrics->pdata[i])->time = per_interval ? TIME_INTERVAL : TIME_CUMULATIVE;
}

void catalog_infer_version(Run *run)
{
    infer_l2_time(run);
    for (size_t i = 0; i < G_N_ELEMENTS(BIN_LABELS); i++) {
        Metric *metric = (Metric *)run_metric(run, BIN_LABELS[i].tag);
        if (metric && !metric->bins && metric->rows->len == BIN_LABELS[i].width)
            metric->bins = g_strsplit(BIN_LABELS[i].labels, ",", -1);
    }
}
