/* cluster_shape.h: which clusters a kernel can be launched in, and how many of them fit. */
#pragma once

#include "sim/runtime/loader/module.h"

/* A size is zero in all three dimensions where none is given. */

/* The size that the kernel was compiled for, or that the program has set for it. */
Dim3 cluster_required(const Function *function);

/* Sets `size` to the one that a launch of this grid gets, if it asks for `size`. */
Status cluster_resolve(const Context *context, const Function *function, Dim3 grid, Dim3 *size);

/* The most blocks that the function's clusters may have, if an SM holds `blocks_per_sm` of them. */
uint32_t cluster_largest(const Context *context, const Function *function, uint32_t blocks_per_sm);
