/* executable.h: the device code of a CUDA program that is read as a file, and never run.
 *
 * The program may be for any 64-bit little-endian processor. A fatbin or a file of PTX does too.
 */
#pragma once

#include "sim/runtime/loader/device_code.h"

/* A DeviceCode for each module that has PTX, and at least one. Errors read "PATH: cause". */
GPtrArray *executable_device_code(const char *path, unsigned compute_capability, GError **error);
