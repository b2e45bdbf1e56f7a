/* command.h: run a command as a user would, and keep what it printed.
 *
 * Tests run from the top of the checkout. Scratch folders are removed when the test ends.
 */
#pragma once

#include <glib.h>

#define WARPSIM BUILD_DIR "/bin/warpsim"
#define WARPSCOPE BUILD_DIR "/bin/warpscope"

typedef struct outcome {
    int status; /* the exit status, or 128 plus the signal's number */
    char *out;
    char *err;
} Outcome;

/* Runs the NULL-terminated command to its end. The test owns the result until it ends. */
const Outcome *run_command(const char *program, ...) G_GNUC_NULL_TERMINATED;
const Outcome *run_argv(const char *const *argv);

/* A path that does not exist yet, in a new folder of its own. */
const char *scratch_path(const char *name);

/* A new file holding `text`. */
const char *scratch_file(const char *name, const char *text);

/* The formatted text, which lasts until the test ends. */
const char *formatted(const char *format, ...) G_GNUC_PRINTF(1, 2);

#define assert_contains(text, part)                                                                \
    do {                                                                                           \
        if (!strstr(text, part))                                                                   \
            g_error("%s:%d: no \"%s\" in:\n%s", __FILE__, __LINE__, part, text);                   \
    } while (0)

#define assert_status(outcome, expected)                                                           \
    do {                                                                                           \
        const Outcome *checked = (outcome);                                                        \
        if (checked->status != (expected))                                                         \
            g_error("%s:%d: status %d, not %d:\n%s%s", __FILE__, __LINE__, checked->status,        \
                    expected, checked->out, checked->err);                                         \
    } while (0)
