/* translate.h: turns a kernel's PTX, and that of each function it can reach, into routines. */
#pragma once

#include "sim/ptx/ir/ir.h"
#include "sim/ptx/syntax/link.h"

/* Adds the routines and their lines to `lowering`, and sets the kernel's shared memory. */
bool translate_kernel(Lowering *lowering, Program *program, Kernel *kernel, GError **error);
