/* gpgpusim_file.h: the options that a file in GPGPU-Sim's format states.
 *
 *     -gpgpu_n_clusters 80             # a line's end is a space, and the last setting wins
 *     -gpgpu_dram_timing_opt "nbk=16:
 *                             CCD=1"   # quotes join words
 *     -config common.config            # includes a file
 *
 * Names are given here without their "-". A number that the file does not state is NAN, and so is
 * any result computed from it, so callers need no checks of their own. A bad value also reads as
 * NAN, and the first one is reported in `error`.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum { MAX_FIELDS = 64 };

typedef struct gpgpusim_use {
    bool at_all;
    uint64_t fields; /* a bit for each, of a value that has several */
} GpgpusimUse;

typedef struct gpgpusim_option {
    char *name;
    char *value;            /* empty for a name alone */
    char *place;            /* FILE:LINE */
    GpgpusimUse read, used; /* by the row in progress, and by the rows that gave a value */
} GpgpusimOption;

typedef struct gpgpusim_file {
    GPtrArray *options;               /* of GpgpusimOption, in the order that they first appear */
    GHashTable *by_name;              /* the same options, by name */
    const GpgpusimOption *first_read; /* by the row in progress */
    GError *error;
} GpgpusimFile;

/* Whether the first word after any comments is an -option, which only this format has. */
bool gpgpusim_recognize(const char *text);

GpgpusimFile *gpgpusim_file_parse(const char *text, const char *path, GError **error);
void gpgpusim_file_free(GpgpusimFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GpgpusimFile, gpgpusim_file_free)

/* Ends one row of the translation. What it read counts as used only if it gave a value. */
void gpgpusim_end_row(GpgpusimFile *file, bool gave_value);

/* Notes that the row has read one field of an option, if the file has that. */
void gpgpusim_note_field(GpgpusimFile *file, const char *name, unsigned index);

/* The value as written, or NULL. */
const char *gpgpusim_text(GpgpusimFile *file, const char *name);

/* A whole number, which may be hexadecimal or octal. gpgpusim_count also rejects 0. */
double gpgpusim_integer(GpgpusimFile *file, const char *name);
double gpgpusim_count(GpgpusimFile *file, const char *name);

/* 0 or 1. A name alone is 1. */
double gpgpusim_flag(GpgpusimFile *file, const char *name);

/* One part, counted from 0, of a value such as 2048:32 or 4,13,4. The caller frees the text. */
char *gpgpusim_part_text(GpgpusimFile *file, const char *name, unsigned index);
double gpgpusim_part(GpgpusimFile *file, const char *name, unsigned index);

/* Whether the value is stated and matches the regular expression. If it does not match, that is an
 * error, which says what is `expected`. */
bool gpgpusim_matches(GpgpusimFile *file, const char *name, const char *pattern,
                      const char *expected);

/* Records "PLACE: -NAME VALUE CAUSE" as the error. The option must be in the file. Returns NAN. */
double gpgpusim_reject(GpgpusimFile *file, const char *name, const char *cause);
