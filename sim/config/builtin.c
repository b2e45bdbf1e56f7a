/* builtin.c: sim/build.mk turns each file of configs/ into a row of this table. */
#include "sim/config/builtin.h"

#include <glib.h>

const BuiltinGpu BUILTIN_GPUS[] = {
#include "sim/config/known.inc"
    {NULL, NULL},
};

const BuiltinGpu *builtin_gpu_find(const char *name)
{
    for (const BuiltinGpu *gpu = BUILTIN_GPUS; gpu->name; gpu++)
        if (g_ascii_strcasecmp(gpu->name, name) == 0)
            return gpu;
    return NULL;
}
