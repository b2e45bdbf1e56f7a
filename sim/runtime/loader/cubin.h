/* cubin.h: how many registers and how much local memory ptxas gives a kernel's threads. */
#pragma once

#include "sim/runtime/loader/device_code.h"

/* These return what the cubin records for the kernel, or 0 if it has no such record. */
unsigned cubin_registers(GBytes *cubin, const char *symbol);
uint32_t cubin_local_bytes(GBytes *cubin, const char *symbol);

/* Runs ptxas on one kernel of a module that came without a cubin. Returns NULL if there is no ptxas
 * on PATH, or if it fails. No file is written. */
GBytes *cubin_assemble(const DeviceCode *code, const char *symbol, unsigned architecture);
