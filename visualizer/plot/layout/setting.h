/* setting.h: a field of a struct that the user may set, as text.
 *
 * One table of settings gives a struct's defaults, its stored form, and the form that edits it.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum setting_type {
    SETTING_TEXT,     /* char *, owned; never NULL */
    SETTING_NUMBER,   /* double; NAN, stored as "", means automatic */
    SETTING_UINT,     /* unsigned, from `min` to `max` */
    SETTING_BOOL,     /* bool */
    SETTING_CHOICE,   /* an enum, which indexes `choices` */
    SETTING_COLORMAP, /* const Colormap *; NULL, stored as "", means the theme's */
    SETTING_RUN,      /* unsigned: an open run, counted from 1; or 0 for none */
} SettingType;

typedef struct setting_choice {
    const char *name;  /* in files and options */
    const char *label; /* in the window */
} SettingChoice;

/* One field of a struct, which is called the record. A table of Settings ends with a NULL key, and
 * a table of choices with a NULL name. */
typedef struct setting {
    const char *key;
    const char *label; /* NULL if it is not among the form's fields */
    size_t offset;
    SettingType type;
    const char *initial;
    const SettingChoice *choices;
    unsigned min, max;
} Setting;

/* NULL if the table has no such key. */
const Setting *setting_find(const Setting *table, const char *key);

/* Parses `text` into the record's field. On failure the record is unchanged, and the error says
 * which values are valid. */
bool setting_parse(const Setting *setting, void *record, const char *text, GError **error);
char *setting_format(const Setting *setting, const void *record);

/* Gives each field of a zeroed record its default. */
void settings_init(const Setting *table, void *record);
void settings_copy(const Setting *table, void *to, const void *from);
void settings_clear(const Setting *table, void *record);
