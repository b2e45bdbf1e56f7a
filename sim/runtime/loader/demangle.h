/* demangle.h: the name that a person knows a kernel by. */
#pragma once

/* `_Z4scanILi4EEvPf` gives `scan<4>`: no return type and no arguments. A symbol that is not C++'s
 * is its own name. The caller frees the name. */
char *demangle_kernel(const char *symbol);
