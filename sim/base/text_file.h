/* text_file.h: a file that a person wrote, as lines: a config, a sweep, a list of calls.
 *
 * It may be gzipped whatever its name, and may have a byte-order mark, any line ends and no last
 * newline. It may be a pipe. The bytes are kept as they are, because a comment may be in any
 * encoding and a path must still name its file. text.h checks or converts the part that is text.
 */
#pragma once

#include <glib.h>

enum { MAX_SETTINGS_MIB = 1 }; /* for a file of settings */

/* The whole text, with "\n" line ends. Fails on a file that is not text, is damaged, or is longer
 * than `most_mib` once decompressed. Errors are G_FILE_ERROR, and read "PATH: cause". */
char *text_file_read(const char *path, unsigned most_mib, GError **error);
