/* decode.h: turn a lowered kernel into Code, by binding each operation to its function. */
#pragma once

#include "sim/exec/code.h"

#include <glib.h>

/* Fails with FAULT_UNSUPPORTED, naming the line, if an operation has no implementation. */
Code *code_new(const Kernel *kernel, VectorPath path, GError **error);
void code_free(Code *code);
