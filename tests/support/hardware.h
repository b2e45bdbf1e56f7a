/* hardware.h: compare results with those that an H100 gave, a line at a time.
 *
 * A file of the hardware's output is never edited. Where the simulator is known to differ, a row of
 * known_mismatches.def pins what it prints instead. Any other line fails the test, the hardware's
 * own too, so that a mended case loses its row.
 */
#pragma once

#include <glib.h>

typedef struct known_mismatch {
    const char *path;     /* of the hardware's output */
    const char *hardware; /* a line of that file */
    const char *ours;
    const char *reason;
} KnownMismatch;

/* The lines of a file of the hardware's output. */
GStrv hardware_load(const char *path);

/* Fails the test, and goes on, unless `output` is the file's text but for its known mismatches. */
void assert_matches_hardware(const char *path, const char *output);

/* What that function has against `output`, a line for each, given a list that ends in a NULL path.
 * The caller frees the text. */
char *hardware_compare(const char *path, const char *output, const KnownMismatch *known);
