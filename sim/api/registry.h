/* registry.h: the kernels and variables that nvcc's generated code has registered.
 *
 * The program knows each by an address in its own image. Their module is loaded on first use.
 */
#pragma once

#include "sim/runtime/loader/module.h"

/* `handle` is a kernel's host stub, or already a Function. */
Status registry_function(Context *context, const void *handle, Function **function);

/* `symbol` is the address of the variable's shadow on the host. */
Status registry_variable(Context *context, const void *symbol, const Variable **variable);

/* 12 or 13: the toolkit that built the program's kernels. */
unsigned registry_cuda_major(void);
