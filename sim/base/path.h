/* path.h: operations on paths that GLib lacks. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Resolves a `path` that is written in `file`: a relative one starts from that file's folder. The
 * caller frees the result. */
char *path_beside(const char *file, const char *path);

/* Removes a file, or a folder with all that is in it, without following links. A path that does not
 * exist is no error. */
bool path_remove_tree(const char *path, GError **error);

/* Whether `path` is `folder` or lies below it, once links are followed. Both must exist. */
bool path_is_inside(const char *path, const char *folder);
