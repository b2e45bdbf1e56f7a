/* table.c: pads each cell to its column. */
#include "sim/base/table.h"

#include <stdbool.h>

TextTable table_start(const TableColumn *columns, size_t column_count)
{
    TextTable table = {g_string_new(NULL), columns, column_count, 0};
    for (size_t i = 0; i < column_count; i++)
        table_cell(&table, "%s", columns[i].heading);
    table_end_row(&table);
    return table;
}

void table_cell(TextTable *table, const char *format, ...)
{
    g_assert(table->next_column < table->column_count);
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cell = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    const TableColumn *column = &table->columns[table->next_column++];
    bool is_left = column->alignment == ALIGN_LEFT;
    /* Left-aligned text gets a wider gap, as it would seem to run on from the number before it. */
    const char *gap = column == table->columns ? "" : is_left ? "  " : " ";
    g_string_append_printf(table->text, is_left ? "%s%-*s" : "%s%*s", gap, column->width, cell);
}

void table_end_row(TextTable *table)
{
    g_string_append_c(table->text, '\n');
    table->next_column = 0;
}
