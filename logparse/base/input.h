/* input.h: the bytes of a file as people have it: gzipped whatever its name, or not. */
#pragma once

#include "logparse/base/error.h"

/* A whole text file, as valid UTF-8 with "\n" line ends and no byte-order mark. Fails on a file
 * that is damaged, is not text, or is longer than MAX_TEXT_BYTES or MAX_TEXT_LINES. */
char *input_read_text(const char *path, GError **error);

/* The first `length` bytes or so, converted likewise, to tell what kind of file it is. NULL if it
 * cannot be read or is not text. */
char *input_read_start(const char *path, size_t length);

/* How often a character stands in a text, to tell what parsing it would cost. */
size_t input_count(const char *text, char character);

/* The path of `name` in `folder`, if that is a regular file which lies inside the folder once
 * links and ".." are followed. Otherwise NULL. Use it for every name that a run supplies. */
char *input_path_inside(const char *folder, const char *name);

/* A text that changes whenever the file is written or replaced. */
char *input_stamp(const char *path);
