/* preferences.c: a key file, window.ini, in the user's configuration folder. */
#include "visualizer/ui/preferences.h"

#include <gio/gio.h>

#define GROUP "window"

enum { DEFAULT_WIDTH = 1400, DEFAULT_HEIGHT = 900, MAX_SIDE = 10000 };

static char *file_path(void)
{
    return g_build_filename(g_get_user_config_dir(), "warpscope", "window.ini", NULL);
}

/* GTK 3 does not follow this setting by itself. */
static bool desktop_prefers_dark(void)
{
    GSettingsSchemaSource *source = g_settings_schema_source_get_default();
    g_autoptr(GSettingsSchema) schema =
        source ? g_settings_schema_source_lookup(source, "org.gnome.desktop.interface", TRUE)
               : NULL;
    if (!schema || !g_settings_schema_has_key(schema, "color-scheme"))
        return false;
    g_autoptr(GSettings) settings = g_settings_new_full(schema, NULL, NULL);
    g_autofree char *scheme = g_settings_get_string(settings, "color-scheme");
    return g_str_equal(scheme, "prefer-dark");
}

static int size_or(GKeyFile *file, const char *key, int otherwise)
{
    int size = g_key_file_get_integer(file, GROUP, key, NULL);
    return size > 0 && size <= MAX_SIDE ? size : otherwise;
}

Preferences preferences_load(void)
{
    g_autofree char *path = file_path();
    g_autoptr(GKeyFile) file = g_key_file_new();
    g_key_file_load_from_file(file, path, G_KEY_FILE_NONE, NULL);
    return (Preferences){
        .width = size_or(file, "width", DEFAULT_WIDTH),
        .height = size_or(file, "height", DEFAULT_HEIGHT),
        .maximized = g_key_file_get_boolean(file, GROUP, "maximized", NULL),
        .dark = g_key_file_has_key(file, GROUP, "dark", NULL)
                    ? g_key_file_get_boolean(file, GROUP, "dark", NULL)
                    : desktop_prefers_dark(),
    };
}

void preferences_save(const Preferences *preferences)
{
    g_autoptr(GKeyFile) file = g_key_file_new();
    g_key_file_set_integer(file, GROUP, "width", preferences->width);
    g_key_file_set_integer(file, GROUP, "height", preferences->height);
    g_key_file_set_boolean(file, GROUP, "maximized", preferences->maximized);
    if (preferences->dark != desktop_prefers_dark())
        g_key_file_set_boolean(file, GROUP, "dark", preferences->dark);

    g_autofree char *path = file_path();
    g_autofree char *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, 0700);
    g_key_file_save_to_file(file, path, NULL);
}
