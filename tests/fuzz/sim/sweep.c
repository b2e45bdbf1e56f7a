/* sweep.c: a sweep file, as far as the machines that it asks for. Nothing is run. */
#include "sim/sweep/machine.h"
#include "tests/fuzz/fuzz.h"

/* A GPU may be any file of this machine, which is not the input's business. */
static bool stays_in_folder(const SweepFile *file)
{
    for (char **gpu = file->gpus.words; *gpu; gpu++)
        if (strchr(*gpu, '/') || g_file_test(*gpu, G_FILE_TEST_EXISTS))
            return false;
    return true;
}

void fuzz_one(const uint8_t *data, size_t size)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(SweepFile) file = sweep_file_read(fuzz_write("a.sweep", data, size), &error);
    if (file && !stays_in_folder(file))
        return;
    SweepMachines *machines = file ? machines_new(file, &error) : NULL;
    if (!machines) {
        g_assert_true(g_str_has_prefix(error->message, fuzz_folder()));
        return;
    }
    g_assert_cmpuint(machines->list->len, >, 0);
    machines_free(machines);
}
