/* attributes.h: how the simulated GPU describes itself to a program (attributes.def). */
#pragma once

#include "sim/config/config.h"
#include "sim/runtime/process/status.h"

enum { UUID_BYTES = 16 };

/* `attribute` is a cudaDeviceAttr or a CUdevice_attribute. */
Status device_attribute(const Config *config, int attribute, int *value);

/* Fills in the cudaDeviceProp of CUDA 12 or 13. */
void device_properties(const Config *config, unsigned cuda_major, void *properties);

void device_uuid(const Config *config, uint8_t uuid[static UUID_BYTES]);

static inline size_t device_memory_bytes(const Config *config)
{
    return (size_t)config->memory_mib << 20;
}
