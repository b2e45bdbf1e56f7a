/* table.h: lays out a table for a terminal, a cell at a time.
 *
 *     static const TableColumn COLUMNS[] = {{"GPU", ALIGN_LEFT, 9}, {"SMs", ALIGN_RIGHT, 4}};
 *     TextTable table = table_start(COLUMNS, G_N_ELEMENTS(COLUMNS));
 *     table_cell(&table, "%s", name);
 *     table_cell(&table, "%u", sms);
 *     table_end_row(&table);
 *     return g_string_free(table.text, false);
 */
#pragma once

#include <glib.h>

typedef enum { ALIGN_LEFT, ALIGN_RIGHT } ColumnAlignment;

typedef struct table_column {
    const char *heading;
    ColumnAlignment alignment;
    int width; /* the least: a longer cell is not cut, and moves the rest of its row */
} TableColumn;

typedef struct text_table {
    GString *text; /* the table so far, which the caller frees */
    const TableColumn *columns;
    size_t column_count, next_column;
} TextTable;

/* A table that has its row of headings. `columns` must outlive it. */
TextTable table_start(const TableColumn *columns, size_t column_count);

/* Fills the next cell of the current row. */
void table_cell(TextTable *table, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* A row may end before its last column. */
void table_end_row(TextTable *table);
