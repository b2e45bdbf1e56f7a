/* widgets.h: small pieces of interface that several pages use. No text is read as markup. */
#pragma once

#include <gtk/gtk.h>
#include <stdbool.h>

/* A left-aligned label. `style_class`, such as "dim-label" or "heading", may be NULL. */
GtkWidget *widgets_label(const char *text, const char *style_class);

/* A label that wraps, and takes no room while it has no text. */
GtkWidget *widgets_note(const char *style_class);
void widgets_set_note(GtkWidget *note, const char *text);

/* A title over a dimmer detail, for a row of a list. */
GtkWidget *widgets_two_lines(const char *title, const char *detail);

/* Adds the widgets to a box, and returns it. One that is set to expand takes the spare room. */
GtkWidget *widgets_pack(GtkWidget *box, ...) G_GNUC_NULL_TERMINATED;
#define widgets_row(spacing, ...)                                                                  \
    widgets_pack(gtk_box_new(GTK_ORIENTATION_HORIZONTAL, spacing), __VA_ARGS__)
#define widgets_column(spacing, ...)                                                               \
    widgets_pack(gtk_box_new(GTK_ORIENTATION_VERTICAL, spacing), __VA_ARGS__)

/* Lets `child` scroll up and down once it is too tall for a popover. */
GtkWidget *widgets_scrolled(GtkWidget *child);

/* A button that calls `clicked(data)`. */
GtkWidget *widgets_button(const char *label, GCallback clicked, void *data);

/* A button that shows `face` and an arrow, and opens a popover of `content`. */
GtkWidget *widgets_drop_down(GtkWidget *face, GtkWidget *content);

/* A button with a symbolic icon. The tooltip is also its name for screen readers. */
GtkWidget *widgets_icon_button(const char *icon, const char *tooltip);

/* The same for a toggle or menu button. Returns `button`. */
GtkWidget *widgets_set_icon(GtkWidget *button, const char *icon, const char *tooltip);

/* A flat icon button that activates the named action. */
GtkWidget *widgets_action_button(const char *icon, const char *tooltip, const char *action);

void widgets_add_class(GtkWidget *widget, const char *style_class);
void widgets_destroy_children(GtkWidget *container);

/* An action that calls `activate(data)`. */
void widgets_add_action(GActionMap *map, const char *name, GCallback activate, void *data);

/* Adds a boolean action, which calls `set(data, bool on)` now and at each change. */
void widgets_add_switch(GActionMap *map, const char *name, bool on, GCallback set, void *data);

/* A context menu that destroys itself once used, and an item of it that calls `activate(data)`. */
GtkWidget *widgets_menu_new(GtkWidget *owner);
GtkWidget *widgets_menu_add(GtkWidget *menu, const char *label, GCallback activate, void *data);

/* Runs a file dialog over the window that holds `parent`. Returns the path, or NULL if cancelled.
 * `suggestion` is the name to offer when saving. */
char *widgets_choose_file(GtkWidget *parent, const char *title, GtkFileChooserAction action,
                          const char *suggestion);

/* Shows a dialog that says what failed and why. */
void widgets_show_error(GtkWidget *parent, const char *what, const GError *error);
