/* device_printf.h: format a kernel's printf from the memory of the thread that called it. */
#pragma once

#include "sim/exec/warp.h"

/* The string at a generic address, cut short where memory ends. The caller frees it. */
char *device_string(const Warp *warp, unsigned lane, uint64_t address);

/* Appends the text, and returns the number of arguments used, as CUDA's printf does. */
int device_printf(const Warp *warp, unsigned lane, uint64_t format, uint64_t arguments,
                  GString *text);
