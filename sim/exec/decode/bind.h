/* bind.h: find the routine that computes an arithmetic or matrix operation. */
#pragma once

#include "sim/exec/code.h"

/* The function for this form of `op`, or NULL if there is none. */
ComputeFn *compute_bind(const Kernel *kernel, const Op *op, VectorPath path);

/* The routine for Step.multiply. */
ActionFn *wgmma_bind(VectorPath path);
