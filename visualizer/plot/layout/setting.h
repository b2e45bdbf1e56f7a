/* setting.h: a field of a struct that the user may set, as text.
 *
 * One table of settings gives a struct's defaults, its stored form, and the form that edits it.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum setting_type {
    SETTING_TEXT,     /* char *, owned; never NULL */
    SETTING_NUMBER,   /* double; NAN, written as nothing, leaves the choice to the plot */
    SETTING_UINT,     /* unsigned, from `least` to `most` */
    SETTING_BOOL,     /* bool */
    SETTING_CHOICE,   /* an enum, which indexes `choices` */
    SETTING_COLORMAP, /* const Colormap *; NULL, written as nothing, for the theme's */
    SETTING_RUN,      /* unsigned: the place among the open runs from 1, or 0 for no one run */
} SettingType;

typedef struct setting_choice {
    const char *name;  /* in files and options */
    const char *label; /* in the window */
} SettingChoice;

/* A table of settings ends with a row that has no key, and one of choices with no name. */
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

/* On failure the record stays as it was, and the error says what would do. */
bool setting_parse(const Setting *setting, void *record, const char *text, GError **error);
char *setting_format(const Setting *setting, const void *record);

/* For a zeroed record. */
void settings_init(const Setting *table, void *record);
void settings_copy(const Setting *table, void *to, const void *from);
void settings_clear(const Setting *table, void *record);
