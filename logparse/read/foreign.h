/* foreign.h: name the files of other tools that users try to open, and that we do not read. */
#pragma once

#include "logparse/base/error.h"

/* If `path` is such a file, replaces the error of a reader that could make nothing of it. */
void foreign_explain(const char *path, GError **error);
