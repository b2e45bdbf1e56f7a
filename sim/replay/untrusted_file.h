/* untrusted_file.h: reads files from a folder that someone else made, without being led outside it.
 *
 * Errors read "PATH: cause".
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Whether `path` is a readable regular file, and not a symbolic link. */
bool untrusted_file_check(const char *path, GError **error);

/* Maps such a file into memory. */
GBytes *untrusted_file_map(const char *path, GError **error);

/* Maps a file whose name is untrusted too. It must lie directly in `folder`. */
GBytes *untrusted_file_map_in(const char *folder, const char *name, GError **error);
