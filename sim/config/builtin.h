/* builtin.h: the files of configs/, built into the program. */
#pragma once

typedef struct builtin_gpu {
    const char *name, *text;
} BuiltinGpu;

/* In alphabetical order, and ending with a NULL name. */
extern const BuiltinGpu BUILTIN_GPUS[];

/* The GPU with this name, in any letter case, or NULL. */
const BuiltinGpu *builtin_gpu_find(const char *name);
