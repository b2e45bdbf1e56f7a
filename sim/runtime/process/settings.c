/* settings.c: settings travel as the text of a GVariant, whose byte strings hold any path. */
#include "sim/runtime/process/settings.h"

#include "sim/config/load.h"

/* The tuple's format for g_variant_new and g_variant_get, and its type. */
#define FORMAT "(^ay^ay^aay^aay^aaybttuubbbb)"
#define TYPE G_VARIANT_TYPE("(ayayaayaayaaybttuubbbb)")

void settings_free(Settings *settings)
{
    g_clear_pointer(&settings->config, config_free);
    g_free(settings->folder);
    g_strfreev(settings->command);
    g_strfreev(settings->time_only);
    g_strfreev(settings->ideals);
    g_free(settings);
}

char *settings_pack(const Settings *settings)
{
    g_autofree char *config = config_pack(settings->config);
    g_autoptr(GVariant) tuple = g_variant_ref_sink(
        g_variant_new(FORMAT, config, settings->folder, settings->command, settings->time_only,
                      settings->ideals, settings->explain, settings->interval, settings->max_cycles,
                      settings->threads, settings->vector_path, settings->flush_caches,
                      settings->functional, settings->record, settings->check));
    return g_variant_print(tuple, FALSE);
}

Settings *settings_unpack(const char *packed, GError **error)
{
    g_autoptr(GVariant) tuple = g_variant_parse(TYPE, packed, NULL, NULL, error);
    if (!tuple) {
        g_prefix_error(error, SETTINGS_VARIABLE ": ");
        return NULL;
    }
    g_autoptr(Settings) settings = g_new0(Settings, 1);
    g_autofree char *config = NULL;
    g_variant_get(tuple, FORMAT, &config, &settings->folder, &settings->command,
                  &settings->time_only, &settings->ideals, &settings->explain, &settings->interval,
                  &settings->max_cycles, &settings->threads, &settings->vector_path,
                  &settings->flush_caches, &settings->functional, &settings->record,
                  &settings->check);
    settings->config = config_unpack(config, error);
    return settings->config ? g_steal_pointer(&settings) : NULL;
}
