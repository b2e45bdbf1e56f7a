/* reader.h: parses PTX text in two steps: a module's declarations, and later each body that is
 * needed. */
#pragma once

#include "sim/ptx/syntax/syntax.h"

/* Copies `ptx`, and reads its declarations. */
PtxModule *module_read(const PtxText *ptx, GError **error);

/* Reads the body, unless that is done already. The module must have been linked. */
bool function_read(PtxFunction *function, GError **error);
