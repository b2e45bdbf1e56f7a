/* executable.h: the device code of a CUDA program that is read as a file, and never run.
 *
 * The program may be for any 64-bit little-endian processor. A fatbin or a PTX file is accepted
 * too.
 */
#pragma once

#include "sim/runtime/loader/device_code.h"

/* Returns a DeviceCode for each module that has PTX, or NULL if none has. Errors read "PATH:
 * cause". */
GPtrArray *executable_device_code(const char *path, unsigned compute_capability, GError **error);
