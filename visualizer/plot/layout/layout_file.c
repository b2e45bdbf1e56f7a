/* layout_file.c: a layout as a key file, with a [layout] group and a group for each plot. */
#include "visualizer/plot/layout/layout_file.h"

#include "logparse/base/input.h"
#include "visualizer/plot/layout/aerialvision.h"

#define GROUP "layout"
#define EXTENSION ".layout"

enum { FORMAT = 1 };

static char *saved_folder(void)
{
    return g_build_filename(g_get_user_config_dir(), "warpscope", "layouts", NULL);
}

static char *saved_path(const char *title)
{
    g_autofree char *folder = saved_folder();
    g_autofree char *name = g_uri_escape_string(title, " ,()", TRUE);
    return g_strconcat(folder, G_DIR_SEPARATOR_S, name, EXTENSION, NULL);
}

static bool is_quoted(const char *text)
{
    const char *closing = *text == '"' || *text == '\'' ? strchr(text + 1, *text) : NULL;
    return closing && !closing[1];
}

/* A key's value, without any quotes around it; NULL if it has a bad escape. */
static char *read_value(GKeyFile *file, const char *group, const char *key)
{
    g_autofree char *text = g_key_file_get_string(file, group, key, NULL);
    if (text && is_quoted(g_strchomp(text)))
        return g_strndup(text + 1, strlen(text) - 2);
    return g_steal_pointer(&text);
}

/* Removes the format from [layout], in whatever case they are written, and returns it; or 0. */
static gint64 take_format(GKeyFile *file)
{
    g_auto(GStrv) groups = g_key_file_get_groups(file, NULL);
    for (char **group = groups; *group; group++) {
        g_auto(GStrv) keys = g_key_file_get_keys(file, *group, NULL, NULL);
        for (char **key = keys; g_ascii_strcasecmp(*group, GROUP) == 0 && *key; key++) {
            if (g_ascii_strcasecmp(*key, "format") != 0)
                continue;
            g_autofree char *text = read_value(file, *group, *key);
            gint64 format = 0;
            g_ascii_string_to_signed(text ? text : "", 10, 0, G_MAXINT, &format, NULL);
            g_key_file_remove_key(file, *group, *key, NULL);
            return format;
        }
    }
    return 0;
}

static bool read_group(GKeyFile *file, const char *group, const Setting *table, void *record,
                       GError **error)
{
    g_auto(GStrv) keys = g_key_file_get_keys(file, group, NULL, NULL);
    for (char **key = keys; *key; key++) {
        const Setting *setting = setting_find(table, *key);
        if (!setting)
            return logparse_fail(error, LOGPARSE_ERROR_FORMAT, "there is no setting \"%s\"", *key);
        g_autofree char *text = read_value(file, group, *key);
        if (!text)
            return logparse_fail(error, LOGPARSE_ERROR_FORMAT, "%s has a bad \\ escape", *key);
        if (!setting_parse(setting, record, text, error))
            return false;
    }
    return true;
}

static bool read_groups(GKeyFile *file, Layout *layout, GError **error)
{
    int format = (int)take_format(file);
    if (format < FORMAT)
        return logparse_fail(error, LOGPARSE_ERROR_FORMAT, "not a layout: [layout] has no format");
    if (format > FORMAT)
        return logparse_fail(error, LOGPARSE_ERROR_FORMAT,
                             "layout format %d needs a newer warpscope; this one reads format %d",
                             format, FORMAT);

    g_auto(GStrv) groups = g_key_file_get_groups(file, NULL);
    for (char **group = groups; *group; group++) {
        bool good;
        if (g_ascii_strcasecmp(*group, GROUP) == 0)
            good = read_group(file, *group, layout_settings, layout, error);
        else if (g_ascii_strncasecmp(*group, "plot ", strlen("plot ")) == 0)
            good = read_group(file, *group, plot_settings, layout_add(layout, ""), error);
        else
            good = logparse_fail(error, LOGPARSE_ERROR_FORMAT, "expected [layout] or [plot N]");
        if (!good) {
            g_prefix_error(error, "[%s]: ", *group);
            return false;
        }
    }
    return true;
}

Layout *layout_read(const char *path, GError **error)
{
    g_autofree char *text = input_read_text(path, error);
    if (!text)
        return NULL;
    g_autofree char *name = g_filename_display_basename(path);
    g_autoptr(Layout) layout = layout_new(name);
    g_autoptr(GKeyFile) file = g_key_file_new();
    if (g_key_file_load_from_data(file, text, -1, G_KEY_FILE_NONE, error) &&
        read_groups(file, layout, error))
        return g_steal_pointer(&layout);
    g_autofree char *whole_name = g_filename_display_name(path);
    g_prefix_error(error, "%s: ", whole_name);
    return NULL;
}

/* Writes the settings that differ from their defaults. The first is always written, so that the
 * group exists. */
static void write_group(GKeyFile *file, const char *group, const Setting *table, const void *record)
{
    for (const Setting *setting = table; setting->key; setting++) {
        g_autofree char *text = setting_format(setting, record);
        /* Text that has quotes of its own around it gets the other kind too, to keep them. */
        const char *quote = !is_quoted(text) ? "" : *text == '"' ? "'" : "\"";
        g_autofree char *written = g_strconcat(quote, text, quote, NULL);
        if (setting == table || !g_str_equal(text, setting->initial))
            g_key_file_set_string(file, group, setting->key, is_quoted(written) ? written : text);
    }
}

bool layout_save(const Layout *layout, GError **error)
{
    g_autoptr(GKeyFile) file = g_key_file_new();
    g_key_file_set_integer(file, GROUP, "format", FORMAT);
    write_group(file, GROUP, layout_settings, layout);
    for (unsigned i = 0; i < layout->plots->len; i++) {
        g_autofree char *group = g_strdup_printf("plot %u", i + 1);
        write_group(file, group, plot_settings, layout->plots->pdata[i]);
    }
    g_autofree char *folder = saved_folder(), *path = saved_path(layout->title);
    g_mkdir_with_parents(folder, 0700);
    return g_key_file_save_to_file(file, path, error);
}

static GPtrArray *saved_paths(void)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *folder = saved_folder();
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));)
        if (g_str_has_suffix(name, EXTENSION))
            g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
    return paths;
}

/* Searches by title, since a file that the user copied into the folder may have any name. */
bool layout_delete(const char *title, GError **error)
{
    g_autoptr(GPtrArray) paths = saved_paths();
    for (unsigned i = 0; i < paths->len; i++) {
        g_autoptr(Layout) layout = layout_read(paths->pdata[i], NULL);
        g_autoptr(GFile) file = g_file_new_for_path(paths->pdata[i]);
        if (layout && g_str_equal(layout->title, title))
            return g_file_delete(file, NULL, error);
    }
    return true;
}

static int by_title(const void *a, const void *b)
{
    return g_utf8_collate((*(Layout *const *)a)->title, (*(Layout *const *)b)->title);
}

GPtrArray *layouts_saved(GPtrArray *problems)
{
    GPtrArray *layouts = g_ptr_array_new_with_free_func((GDestroyNotify)layout_free);
    g_autoptr(GPtrArray) paths = saved_paths();
    for (unsigned i = 0; i < paths->len; i++) {
        g_autoptr(GError) error = NULL;
        Layout *layout = layout_read(paths->pdata[i], &error);
        if (layout)
            g_ptr_array_add(layouts, layout);
        else
            g_ptr_array_add(problems, g_strdup(error->message));
    }
    g_ptr_array_sort(layouts, by_title);
    return layouts;
}

Layout *layout_find(const char *name, GError **error)
{
    if (g_file_test(name, G_FILE_TEST_IS_REGULAR))
        return layout_read(name, error);
    g_autoptr(GPtrArray) problems = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) layouts = layouts_saved(problems);
    g_ptr_array_extend_and_steal(layouts, aerialvision_bookmarks(problems));

    g_autoptr(GString) known = g_string_new(NULL);
    for (unsigned i = 0; i < layouts->len; i++) {
        const Layout *layout = layouts->pdata[i];
        if (g_str_equal(layout->title, name))
            return g_ptr_array_steal_index(layouts, i);
        g_string_append_printf(known, "%s\"%s\"", i ? ", " : "; there are ", layout->title);
    }
    for (unsigned i = 0; i < problems->len; i++)
        g_string_append_printf(known, "\n%s", (char *)problems->pdata[i]);
    logparse_fail(error, LOGPARSE_ERROR_MISSING, "\"%s\" is no file and no saved layout%s", name,
                  known->str);
    return NULL;
}
