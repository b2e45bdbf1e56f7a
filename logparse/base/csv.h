/* csv.h: read and write comma-separated values.
 *
 *     g_autoptr(Csv) csv = csv_open(path, "kernel", &error);
 *     int cycles = csv_column(csv, "cycles");
 *     while (csv_next(csv))
 *         if (!csv_number(csv, cycles, &value, &error)) ...
 *
 * Reading takes whatever input_read_text() does, with commas, semicolons or tabs between fields,
 * quoted fields, blank rows, and other text above the header.
 */
#pragma once

#include <stdbool.h>

#include "logparse/base/error.h"

typedef struct csv Csv;

/* The header is the first row that has a column named `key_column`. */
Csv *csv_open(const char *path, const char *key_column, GError **error);
void csv_free(Csv *csv);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Csv, csv_free)

int csv_column_count(const Csv *csv);
const char *csv_column_name(const Csv *csv, int column);

/* In any case; -1 if there is none. */
int csv_column(const Csv *csv, const char *name);

/* Moves to the next row; false at the end. */
bool csv_next(Csv *csv);

/* Whether the file ends inside a quoted field of this row. */
bool csv_is_cut(const Csv *csv);

/* The row's line in the file. */
size_t csv_line(const Csv *csv);

/* Good until the next row. Empty for column -1, and past the end of a short row. */
const char *csv_text(const Csv *csv, int column);

/* Takes thousands separators, and decimal commas where the file shows that it uses them. An empty
 * field and "n/a" give NAN; other text is an error that names the line and column. */
bool csv_number(const Csv *csv, int column, double *value, GError **error);

/* Appends one field, quoted if need be, and such that no spreadsheet takes it for a formula. */
void csv_append_text(GString *out, const char *text);

/* Appends a number with all its digits, whatever the locale; nothing for NAN. */
void csv_append_number(GString *out, double value);
