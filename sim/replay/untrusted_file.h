/* untrusted_file.h: reading files of a stranger's folder without leaving it. Errors read "PATH:
 * cause". */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Whether `path` is a regular file that can be read, and no symbolic link. */
bool untrusted_file_check(const char *path, GError **error);

/* The bytes of such a file, mapped. */
GBytes *untrusted_file_map(const char *path, GError **error);

/* The same for a file that the folder's own contents name. `name` can have no slash. */
GBytes *untrusted_file_map_in(const char *folder, const char *name, GError **error);
