/* builtin.c: the Makefile turns each file of configs/ into a row here. */
#include "sim/config/builtin.h"

#include <stddef.h>

const BuiltinGpu BUILTIN_GPUS[] = {
#include "sim/config/known.inc"
    {NULL, NULL},
};
