/* combo.h: a drop-down list that speaks up only when the user changes it. */
#pragma once

#include <gtk/gtk.h>

typedef void ComboHandler(void *data, const char *id);

/* The tooltip is also its name for screen readers. It is hidden until it has options. */
GtkWidget *combo_new(const char *tooltip, ComboHandler *changed, void *data);

/* A list of options for combo_set_items(). Both strings are copied. */
GPtrArray *combo_items_new(void);
void combo_items_add(GPtrArray *items, const char *id, const char *title);

/* An open menu stays open if the options are those it already has. */
void combo_set_items(GtkWidget *widget, GPtrArray *items, const char *active_id);

/* The same with numbers for ids. */
void combo_items_add_numbered(GPtrArray *items, int number, const char *title);
void combo_set_numbered_items(GtkWidget *widget, GPtrArray *items, int active);
int combo_id_to_number(const char *id);
