/* opened.c: opens runs, and alters copies of them. */
#include "tests/viewer/opened.h"

#include "logparse/read/open.h"
#include "tests/support/command.h"

Opened *opened_new(const char *path)
{
    g_autoptr(GError) error = NULL;
    Opened *opened = g_new(Opened, 1);
    opened->run = run_open(path, NULL, &error);
    g_assert_no_error(error);
    opened->profile = profile_load(opened->run, NULL, &error);
    g_assert_no_error(error);
    opened->kernels = kernel_stats_list(opened->run, opened->profile);
    return opened;
}

const KernelStats *opened_kernel(const Opened *opened, const char *name)
{
    for (unsigned i = 0; i < opened->kernels->len; i++)
        if (g_str_equal(((KernelStats *)opened->kernels->pdata[i])->kernel, name))
            return opened->kernels->pdata[i];
    g_error("no kernel %s", name);
}

double value_at(const LineTable *table, const char *file, unsigned line, const char *column)
{
    const LineRow *row = line_table_row(table, (Place){file, line});
    if (!row)
        g_error("no row %s:%u", file, line);
    return line_table_value(table, row, column);
}

void opened_free(Opened *opened)
{
    g_ptr_array_unref(opened->kernels);
    profile_free(opened->profile);
    run_unref(opened->run);
    g_free(opened);
}

const char *altered_copy(const char *folder, const char *command)
{
    const char *copy = scratch_path("run");
    const Outcome *outcome = run_command(
        "sh", "-c", "cp -R \"$1\" \"$2\" && chmod -R u+w \"$2\" && cd \"$2\" && eval \"$3\"", "sh",
        folder, copy, command, NULL);
    assert_status(outcome, 0);
    return copy;
}
