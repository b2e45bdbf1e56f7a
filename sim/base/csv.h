/* csv.h: writes the fields of a CSV file, and reads back the rows that were written so. */
#pragma once

#include <glib.h>

typedef enum {
    CSV_PLAIN,
    /* For a file that people open in a spreadsheet. Text that would be taken for a formula gets an
     * apostrophe before it. A semicolon or a tab is quoted too, as some spreadsheets split there.
     */
    CSV_SPREADSHEET,
} CsvDialect;

/* Appends a field of UTF-8 text, in quotes if it needs them. NULL is an empty field. */
void csv_append_field(GString *text, const char *field, CsvDialect dialect);

/* Returns the fields of the row that starts at *text, and moves *text to the next row. */
GStrv csv_read_row(const char **text);
