/* foreign.c: matches a file's first bytes with the rows of foreign.def. */
#include "logparse/read/foreign.h"

#include <stdio.h>

#include "logparse/base/input.h"

enum { SNIFF_BYTES = 1 << 16, MAGIC_BYTES = 32 };

static const struct {
    const char *pattern, *name, *advice;
} FORMATS[] = {
#define FOREIGN(...) {__VA_ARGS__},
#include "logparse/read/foreign.def"
#undef FOREIGN
};

/* The start of a text file, or else the first bytes of a binary one, up to a NUL. */
static char *start_of(const char *path)
{
    char *text = input_read_start(path, SNIFF_BYTES);
    FILE *file = text ? NULL : fopen(path, "rbe");
    if (!file)
        return text;
    char magic[MAGIC_BYTES];
    text = g_strndup(magic, fread(magic, 1, sizeof magic, file));
    fclose(file);
    return text;
}

void foreign_explain(const char *path, GError **error)
{
    g_autofree char *start = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? start_of(path) : NULL;
    for (size_t i = 0; start && i < G_N_ELEMENTS(FORMATS); i++) {
        if (g_regex_match_simple(FORMATS[i].pattern, start,
                                 G_REGEX_MULTILINE | G_REGEX_CASELESS | G_REGEX_RAW, 0)) {
            g_clear_error(error);
            logparse_fail(error, LOGPARSE_ERROR_FORMAT, "%s: this is %s, which is not read; %s",
                          path, FORMATS[i].name, FORMATS[i].advice);
            return;
        }
    }
}
