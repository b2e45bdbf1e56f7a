/* shared.h: the layout of a kernel's shared memory. */
#pragma once

#include "sim/ptx/syntax/link.h"
#include "sim/ptx/syntax/syntax.h"

/* Lays out the kernel's shared memory. Returns each variable's address, by PtxSymbol. */
GHashTable *place_shared(Program *program, PtxFunction *entry, Kernel *kernel, GError **error);
