/* listing.h: a lowered kernel as text, for people to read. */
#pragma once

#include "sim/isa/kernel.h"

/* The kernel's operations, one a line. The caller frees the text. */
char *kernel_listing(const Kernel *kernel);
