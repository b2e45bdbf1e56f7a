/* compiler.h: nvcc, for a .cu file that is given in place of a program. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define COMPILER_MISSING "there is no nvcc to compile it; put one on PATH, or name it in NVCC"

/* nvcc's path, which the caller frees; or NULL. */
char *compiler_find(void);

/* Compiles `source`. nvcc's output goes to stderr, and its temporary files beside the executable.
 */
bool compiler_run(const char *nvcc, const char *source, unsigned compute_capability,
                  const char *executable, GError **error);
