/* code_pane.h: a source or PTX file in a GtkSourceView, with a value and a heat bar on each line.
 */
#pragma once

#include <gtk/gtk.h>

#include "logparse/analysis/source/line_table.h"

/* The user has put the cursor on this line. */
typedef void CodeHandler(void *data, Place place);

GtkWidget *code_pane_new(const char *name, CodeHandler *picked, void *data);

/* Shows a file of the profile, or says that it is missing; `file` may be NULL. The view stays where
 * it is if the text is what it was. */
void code_pane_show(GtkWidget *widget, const Profile *profile, const char *file);

/* The name of the file on show, or NULL. */
const char *code_pane_file(GtkWidget *widget);

/* The table, which may be NULL, is borrowed until the next call, or code_pane_show(). */
void code_pane_set_values(GtkWidget *widget, const LineTable *table, int column);

/* Highlights line `focus` strongly and the `linked` lines faintly; they may be 0 and NULL. It
 * scrolls to `focus` if that has changed. */
void code_pane_mark(GtkWidget *widget, unsigned focus, const GArray *linked);
