/* allocations_csv.c: sums the rows of allocations.csv.gz, each allocation once. */
#include "logparse/read/allocations_csv.h"

#include <math.h>

#include "logparse/base/csv.h"
#include "logparse/base/input.h"

double allocations_csv_bytes(const Run *run)
{
    g_autofree char *path =
        run->files.manifest ? input_path_inside(run->files.folder, "allocations.csv.gz") : NULL;
    g_autoptr(Csv) csv = path ? csv_open(path, "allocation", NULL) : NULL;
    if (!csv)
        return NAN;
    int address = csv_column(csv, "allocation"), bytes = csv_column(csv, "bytes");
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    double sum = 0;
    while (csv_next(csv))
        if (g_hash_table_add(seen, g_strdup(csv_text(csv, address))))
            sum += csv_parse_number(csv_text(csv, bytes));
    return sum;
}
