/* listing.h: a lowered kernel as text, for people to read. */
#pragma once

#include "sim/isa/kernel.h"

/* The unit's name in lower case, or "+" for UNIT_NONE. */
const char *unit_name(Unit unit);

/* Appends a space, and then the operation with its guard and operands. */
void op_listing(GString *text, const Kernel *kernel, const Op *op);

/* The kernel's operations, one a line. The caller frees the text. */
char *kernel_listing(const Kernel *kernel);
