/* choice.h: a drop-down list that speaks up only when the user changes it. */
#pragma once

#include <gtk/gtk.h>

typedef void ChoiceHandler(void *data, const char *id);

/* The tooltip is also its name for screen readers. It is hidden until it has options. */
GtkWidget *choice_new(const char *tooltip, ChoiceHandler *chosen, void *data);

/* A list of options for choice_set(). Both strings are copied. */
GPtrArray *options_new(void);
void options_add(GPtrArray *options, const char *id, const char *title);

/* An open menu stays open if the options are those it already has. */
void choice_set(GtkWidget *widget, GPtrArray *options, const char *active_id);

/* The same with numbers for ids. */
void options_add_numbered(GPtrArray *options, int number, const char *title);
void choice_set_numbered(GtkWidget *widget, GPtrArray *options, int active);
int choice_number(const char *id);

/* Replaces an owned string by a copy of `value`, which may be NULL or the string itself. */
void choice_keep(char **kept, const char *value);
