/* aerialvision.c: readers for bookmarks.txt, config.rc and recentfiles.txt. */
#include "visualizer/plot/layout/aerialvision.h"

#include "logparse/base/input.h"
#include "logparse/base/text.h"

static const struct graph {
    const char *name;
    PlotKind kind;
    Rows rows;
} graphs[] = {
    {"Line", PLOT_LINE, ROWS_EACH},
    {"Parallel Intensity Plot", PLOT_HEATMAP, ROWS_EACH},
    {"Parallel Intensity Plot (Sum)", PLOT_HEATMAP, ROWS_CHANNELS},
    {"Stacked Bar Chart", PLOT_STACKED, ROWS_EACH},
    {"Scatter Plot", PLOT_SCATTER, ROWS_EACH},
};

/* A favourite that is being read. The nth occurrence of a key describes the nth plot, so each key
 * has its own count of occurrences. */
typedef struct bookmark {
    Layout *layout; /* NULL before the first START, and after a bad line */
    unsigned metrics, kinds, derivatives;
} Bookmark;

static char *settings_path(const char *name)
{
    return g_build_filename(g_get_home_dir(), ".gpgpu_sim", "aerialvision", name, NULL);
}

/* Returns an empty array if the file does not exist. */
static char **read_lines(const char *path, GError **error)
{
    g_autofree char *text =
        g_file_test(path, G_FILE_TEST_EXISTS) ? input_read_text(path, error) : NULL;
    return g_strsplit(text ? text : "", "\n", -1);
}

static Plot *nth_plot(Layout *layout, unsigned *seen)
{
    /* AerialVision plots a count as it was written, unless asked for dy/dx. */
    if (*seen == layout->plots->len)
        layout_add(layout, "")->form = FORM_WRITTEN;
    return layout->plots->pdata[(*seen)++];
}

/* Sets the metric from AerialVision's name. For CFLog, that name also holds the SM and the kind of
 * line, as in CFLog03PTX and CFLOGglobalCUDA. */
static void set_metric(Plot *plot, const char *name)
{
    g_auto(GStrv) parts =
        g_regex_split_simple("^CFLog(?:global|([0-9]+))(PTX|CUDA)$", name, G_REGEX_CASELESS, 0);
    if (g_strv_length(parts) < 3) {
        plot_add_metric(plot, name);
        return;
    }
    g_autofree char *tag = g_strconcat("CFLog", parts[1], NULL);
    plot_add_metric(plot, tag);
    if (g_ascii_strcasecmp(parts[2], "CUDA") == 0)
        plot->rows = ROWS_SOURCE_LINES;
}

static bool set_graph(Plot *plot, const char *name, GError **error)
{
    for (unsigned i = 0; i < G_N_ELEMENTS(graphs); i++) {
        if (!g_str_equal(graphs[i].name, name))
            continue;
        plot->kind = graphs[i].kind;
        if (plot->rows == ROWS_EACH)
            plot->rows = graphs[i].rows;
        return true;
    }
    return logparse_fail(error, LOGPARSE_ERROR_FORMAT, "there is no plot type \"%s\"", name);
}

static bool read_pair(Bookmark *bookmark, const char *key, const char *value, GError **error)
{
    Layout *layout = bookmark->layout;
    if (g_str_equal(key, "title") || g_str_equal(key, "description"))
        return setting_parse(setting_find(layout_settings, key), layout, value, error);
    if (g_str_equal(key, "graphChosen"))
        return set_graph(nth_plot(layout, &bookmark->kinds), value, error);
    if (g_str_equal(key, "dydx"))
        return setting_parse(setting_find(plot_settings, "derivatives"),
                             nth_plot(layout, &bookmark->derivatives), value, error);
    if (g_str_equal(key, "dataChosenY"))
        set_metric(nth_plot(layout, &bookmark->metrics), value);
    return true;
}

/* AerialVision does not escape values, so a value runs from its first quote to its last, possibly
 * over several lines. Leaves `*at` on the value's last line. */
static char *read_value(char **lines, unsigned *at, const char *start)
{
    GString *value = g_string_new(start);
    while (!g_str_has_suffix(value->str, "\"") && lines[*at + 1] &&
           !strstr(lines[*at + 1], " = \""))
        g_string_append_printf(value, " %s", g_strstrip(lines[++*at]));
    if (!g_str_has_suffix(value->str, "\"")) {
        g_string_free(value, TRUE);
        return NULL;
    }
    return g_strchomp(g_string_free(g_string_truncate(value, value->len - 1), FALSE));
}

static bool read_entry(GPtrArray *layouts, Bookmark *bookmark, char **lines, unsigned *at,
                       GError **error)
{
    g_auto(GStrv) parts = g_regex_split_simple("^(\\w+)\\s*=\\s*\"", lines[*at], 0, 0);
    g_autofree char *value = g_strv_length(parts) == 3 ? read_value(lines, at, parts[2]) : NULL;
    if (!value)
        return logparse_fail(error, LOGPARSE_ERROR_FORMAT, "expected key = \"value\"");
    if (!g_str_equal(parts[1], "START"))
        return !bookmark->layout || read_pair(bookmark, parts[1], value, error);
    *bookmark = (Bookmark){.layout = layout_new("Untitled")};
    g_ptr_array_add(layouts, bookmark->layout);
    return true;
}

/* Reads config.rc. Errors are ignored, since it holds only font settings. */
static GKeyFile *read_config(void)
{
    g_autofree char *path = settings_path("config.rc");
    GKeyFile *config = g_key_file_new();
    g_key_file_load_from_file(config, path, G_KEY_FILE_NONE, NULL);
    return config;
}

double aerialvision_source_font_size(const char *key)
{
    const Setting *sizes = setting_find(layout_settings, "label-size");
    g_autoptr(GKeyFile) config = read_config();
    double size = g_key_file_get_double(config, "SourceCodeView", key, NULL);
    return size >= sizes->min && size <= sizes->max ? size : 0;
}

static void apply_fonts(GPtrArray *layouts)
{
    static const char *const keys[][2] = {{"labelFontSize", "label-size"},
                                          {"yTicksFontSize", "tick-size"},
                                          {"xTicksFontSize", "tick-size"},
                                          {"xTicksRotation", "tick-angle"}};
    g_autoptr(GKeyFile) config = read_config();
    for (unsigned k = 0; k < G_N_ELEMENTS(keys); k++) {
        g_autofree char *value = g_key_file_get_string(config, "TimeLapseView", keys[k][0], NULL);
        for (unsigned i = 0; value && i < layouts->len; i++)
            setting_parse(setting_find(layout_settings, keys[k][1]), layouts->pdata[i],
                          g_str_equal(value, "vertical") ? "90" : value, NULL);
    }
}

GPtrArray *aerialvision_bookmarks(GPtrArray *problems)
{
    GPtrArray *layouts = g_ptr_array_new_with_free_func((GDestroyNotify)layout_free);
    g_autofree char *path = settings_path("bookmarks.txt");
    g_autoptr(GError) unreadable = NULL;
    g_auto(GStrv) lines = read_lines(path, &unreadable);
    if (unreadable)
        g_ptr_array_add(problems, g_strdup(unreadable->message));

    Bookmark bookmark = {0};
    for (unsigned at = 0; lines[at]; at++) {
        g_autoptr(GError) error = NULL;
        unsigned line = at + 1;
        if (!*g_strstrip(lines[at]) || read_entry(layouts, &bookmark, lines, &at, &error))
            continue;
        g_ptr_array_add(problems, message_printf("%s:%u: %s", path, line, error->message));
        g_ptr_array_remove(layouts, g_steal_pointer(&bookmark.layout));
    }
    apply_fonts(layouts);
    return layouts;
}

char **aerialvision_recent_files(void)
{
    g_autofree char *path = settings_path("recentfiles.txt");
    return read_lines(path, NULL);
}
