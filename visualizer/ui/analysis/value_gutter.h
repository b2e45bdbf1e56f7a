/* value_gutter.h: beside each line of code, its share and value over a heat bar, and its number. */
#pragma once

#include <gtksourceview/gtksource.h>

#include "logparse/analysis/source/line_table.h"

/* The view owns the gutter. */
GtkSourceGutterRenderer *value_gutter_attach(GtkSourceView *view);

/* Borrows the table and the file's name until the next call. Without either, it shows no values. */
void value_gutter_show(GtkSourceGutterRenderer *gutter, const LineTable *table, int column,
                       const char *file);

/* Makes room for the numbers of this many lines. */
void value_gutter_fit(GtkSourceGutterRenderer *gutter, unsigned lines);
