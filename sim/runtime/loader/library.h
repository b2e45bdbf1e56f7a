/* library.h: static libraries of device code, such as libcudadevrt.a, as a linker uses them. */
#pragma once

#include "sim/runtime/loader/device_code.h"

/* Whether the file is an archive of object files. */
bool library_is(Span file);

/* Adds a DeviceCode to `members` for each of the archive's object files that has PTX. An error
 * gives the cause, and the caller adds the file's name. */
bool library_read(Span file, unsigned compute_capability, GPtrArray *members, GError **error);

/* Moves to `code` the texts of those members that define a name which it uses and lacks. */
void library_link(DeviceCode *code, const GPtrArray *members);
