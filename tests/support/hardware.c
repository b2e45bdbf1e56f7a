/* hardware.c: read the hardware's output, and report every line that differs from it. */
#include "tests/support/hardware.h"

static const KnownMismatch known_mismatches[] = {
#define MISMATCH(path, hardware, ours, reason) {path, hardware, ours, reason},
#include "tests/support/known_mismatches.def"
#undef MISMATCH
    {0}};

static GStrv split_lines(const char *text)
{
    g_autofree char *lines = g_strndup(text, strlen(text) - g_str_has_suffix(text, "\n"));
    return g_strsplit(lines, "\n", 0);
}

GStrv hardware_load(const char *path)
{
    g_autofree char *text = NULL;
    g_autoptr(GError) error = NULL;
    g_file_get_contents(path, &text, NULL, &error);
    g_assert_no_error(error);
    return split_lines(text);
}

static void compare_line(GString *faults, const char *path, const char *ours, const char *hardware,
                         const KnownMismatch *known)
{
    while (known->path &&
           !(g_str_equal(known->path, path) && g_str_equal(known->hardware, hardware)))
        known++;
    if (g_str_equal(ours, known->path ? known->ours : hardware))
        return;
    if (!known->path)
        g_string_append_printf(faults, "got \"%s\", but the H100 gave \"%s\"\n", ours, hardware);
    else if (g_str_equal(ours, hardware))
        g_string_append_printf(faults, "\"%s\" is right now: remove its known mismatch\n", ours);
    else
        g_string_append_printf(faults, "got \"%s\", but the known mismatch is \"%s\" (%s)\n", ours,
                               known->ours, known->reason);
}

char *hardware_compare(const char *path, const char *output, const KnownMismatch *known)
{
    g_auto(GStrv) hardware = hardware_load(path), ours = split_lines(output);
    GString *faults = g_string_new(NULL);
    for (unsigned i = 0; hardware[i] && ours[i]; i++)
        compare_line(faults, path, ours[i], hardware[i], known);
    if (g_strv_length(ours) != g_strv_length(hardware))
        g_string_append_printf(faults, "got %u lines, but the H100 gave %u\n", g_strv_length(ours),
                               g_strv_length(hardware));
    for (; known->path; known++)
        if (g_str_equal(known->path, path) &&
            !g_strv_contains((const char *const *)hardware, known->hardware))
            g_string_append_printf(faults, "the known mismatch's line \"%s\" is not in the file\n",
                                   known->hardware);
    return g_string_free(faults, FALSE);
}

void assert_matches_hardware(const char *path, const char *output)
{
    g_autofree char *faults = hardware_compare(path, output, known_mismatches);
    if (!*faults)
        return;
    g_test_message("%s:\n%s", path, faults);
    g_test_fail();
}
