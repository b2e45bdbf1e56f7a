/* toolkit.h: where the programs of the CUDA toolkit are. */
#pragma once

/* The path of a program such as "nvcc" or "ptxas", which the caller frees; or NULL. It is looked
 * for beside $NVCC, on the PATH, in /usr/local/cuda, and where tools/install-deps puts it. */
char *toolkit_find(const char *program);
