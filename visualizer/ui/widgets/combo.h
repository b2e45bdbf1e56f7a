/* combo.h: a combo box that calls its handler only when the user changes it, not when it is filled.
 */
#pragma once

#include <gtk/gtk.h>

typedef void ComboHandler(void *data, const char *id);

/* The tooltip is also its name for screen readers. The box is hidden while it has no items. */
GtkWidget *combo_new(const char *tooltip, ComboHandler *changed, void *data);

/* A list of items for combo_set_items. It holds copies of each item's id and title, alternately. */
GPtrArray *combo_items_new(void);
void combo_items_add(GPtrArray *items, const char *id, const char *title);

/* Sets the items and the active one. If the items are unchanged, an open menu stays open. */
void combo_set_items(GtkWidget *widget, GPtrArray *items, const char *active_id);

/* The same with numbers for ids. */
void combo_items_add_numbered(GPtrArray *items, int number, const char *title);
void combo_set_numbered_items(GtkWidget *widget, GPtrArray *items, int active);
int combo_id_to_number(const char *id);
