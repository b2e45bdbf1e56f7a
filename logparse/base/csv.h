/* csv.h: read and write comma-separated values.
 *
 *     g_autoptr(Csv) csv = csv_open(path, "kernel", &error);
 *     int cycles = csv_column(csv, "cycles");
 *     while (csv_next(csv))
 *         if (!csv_number(csv, cycles, &value, &error)) ...
 *
 * Reading is strict about whatever could change a number: fields are separated by commas, every row
 * has as many as the header, and numbers are spelled as in C. It passes over what could not: blank
 * rows, text above the header, and the letter case and order of the columns.
 */
#pragma once

#include <stdbool.h>

#include "logparse/base/error.h"

typedef struct csv Csv;

/* The header is the first row that has a column named `key_column`. Fails, with the line and the
 * cause, on another separator than the comma and on a row with the wrong number of fields. */
Csv *csv_open(const char *path, const char *key_column, GError **error);

/* The same without those two checks, for Nsight Compute's exports. Fields are split at whichever of
 * commas, semicolons, tabs and bars the header has. */
Csv *csv_open_unchecked(const char *path, const char *key_column, GError **error);
char csv_separator(const Csv *csv);

void csv_free(Csv *csv);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Csv, csv_free)

int csv_column_count(const Csv *csv);
const char *csv_column_name(const Csv *csv, int column);

/* In any case; -1 if there is none. */
int csv_column(const Csv *csv, const char *name);

/* Moves to the next row; false at the end. */
bool csv_next(Csv *csv);

/* Goes back to the header, so that the rows can be read again. */
void csv_rewind(Csv *csv);

/* Whether the file ends inside a quoted field of this row. */
bool csv_is_cut(const Csv *csv);

/* The row's line in the file. */
size_t csv_line(const Csv *csv);

/* Good until the next row. Empty for column -1, and past the end of a short row. */
const char *csv_text(const Csv *csv, int column);

/* An empty field gives NAN. Anything else but a number as C prints it is an error. */
bool csv_number(const Csv *csv, int column, double *value, GError **error);

/* The same for a field that may hold only digits. This also catches "1.234" meaning 1234. */
bool csv_count(const Csv *csv, int column, double *value, GError **error);

/* The finite decimal number that the whole of `text` spells, or NAN. */
double csv_parse_number(const char *text);

/* Sets an error of the form `file:line: column: "field" cause`, and returns false. */
bool csv_fail(const Csv *csv, int column, const char *cause, GError **error);

/* Appends one field, quoted if need be, and such that no spreadsheet takes it for a formula. */
void csv_append_text(GString *out, const char *text);

/* Appends a number with all its digits, whatever the locale; nothing for NAN. */
void csv_append_number(GString *out, double value);
