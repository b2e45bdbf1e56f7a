/* assembler.h: gather a log's lines into samples, and add the whole ones to a run.
 *
 * The text has no separator: a sample starts when the log's first tag comes round again. Its lines
 * wait here until then, so a sample that turns out to be damaged or cut short leaves no trace but
 * a warning. An unknown tag gets the shape that its lines have in its first sample.
 */
#pragma once

#include "logparse/read/log/catalog.h"

typedef struct assembler Assembler;

typedef struct text_slice {
    const char *text;
    size_t length;
} TextSlice;

typedef struct line_text {
    TextSlice tag;
    TextSlice values; /* with the line's end */
} LineText;

/* The run and the catalogue must outlive it. */
Assembler *assembler_new(Run *run, Catalog *catalog, bool skip_cflog);
void assembler_free(Assembler *assembler);

/* The parser calls one of these for each line. `text` is NULL for junk that has no tag. They
 * return false once a limit has been passed. */
bool assembler_add_line(Assembler *assembler, const LineText *text, bool pairs);
bool assembler_add_junk(Assembler *assembler, const LineText *text);
void assembler_skip_line(Assembler *assembler);

/* Counts a block of text against the limits, before it is parsed. */
bool assembler_add_text(Assembler *assembler, size_t bytes);

/* Something was lost between the last line and the next. */
bool assembler_add_gap(Assembler *assembler, const char *cause);

/* `line` is the file's last, and has no line end. Returns whether it looks like the last line of
 * a sample, and so is worth parsing as it is. */
bool assembler_awaits(const Assembler *assembler, const char *line);

/* At the end of what has been written: adds the last sample if it is whole. More may follow. */
bool assembler_finish(Assembler *assembler, bool cut);

/* The line at which an unfinished sample starts, or 0 if there is none. */
size_t assembler_unfinished(const Assembler *assembler);

/* Whether any line so far had the form `tag: values`. */
bool assembler_saw_tags(const Assembler *assembler);

/* After a call has returned false: why. */
const GError *assembler_error(const Assembler *assembler);
