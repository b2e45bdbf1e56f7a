/* module.h: machine code that is known to have been made from PTX in this process.
 *
 * NVRTC and the driver's linker give a program a cubin, which the simulator cannot run. So the PTX
 * is kept here, and is found again when the program loads that cubin.
 */
#pragma once

#include "sim/runtime/loader/device_code.h"
#include "sim/runtime/process/context.h"

/* Remembers that `image` was compiled from `code`. Takes ownership of `code`. */
void remember_source(Context *context, Span image, DeviceCode *code);
