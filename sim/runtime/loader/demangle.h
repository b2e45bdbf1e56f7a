/* demangle.h: turns a kernel's symbol into the name that it has in the source. */
#pragma once

/* `_Z4scanILi4EEvPf` gives `scan<4>`: no return type and no arguments. A symbol that is not mangled
 * is returned as it is. The caller frees the name. */
char *demangle_kernel(const char *symbol);
