/* jit.h: the options that a program gives the driver's compiler of PTX, and the code that it gives.
 */
#pragma once

#include "sim/runtime/loader/device_code.h"
#include "sim/runtime/process/context.h"

/* Each CUjit_option, and its value. */
typedef struct jit_options {
    unsigned count;
    const int *keys;
    void **values;
} JitOptions;

/* Appends the same options as ptxas would be given them, and fills in those that are results: the
 * logs are empty, and no time has passed. */
Status jit_translate(JitOptions options, GString *ptxas_options);

/* Reads a file whole. */
Status jit_read_file(const char *path, GBytes **contents);

/* Stops the context for an error in the input of that name. Takes ownership of `error`. */
Status jit_reject(Context *context, const char *name, GError *error);
