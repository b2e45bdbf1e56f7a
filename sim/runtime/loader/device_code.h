/* device_code.h: what the simulator takes from a module as nvcc or NVRTC built it.
 *
 * The PTX is what runs. The cubin only tells how many registers each kernel has on the hardware.
 */
#pragma once

#include "sim/runtime/loader/elf_file.h"

#include <glib.h>

typedef struct device_code {
    GPtrArray *ptx;    /* texts to link: none if the module was built without PTX */
    GString *options;  /* for ptxas, as typed */
    bool debug;        /* built with -G */
    GBytes *cubin;     /* or NULL */
    bool untrusted;    /* from a recording or a trace, so it is never given to ptxas */
    GArray *addresses; /* where its variables must go, as uint64_t; or NULL for anywhere */
} DeviceCode;

DeviceCode *device_code_new(void);
void device_code_free(DeviceCode *code);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DeviceCode, device_code_free)

/* The extent of an image that a program gives only by its address. */
Span device_code_image(const void *image);

/* Adds what a GPU of this compute capability would use of an image: PTX text, a cubin or a fatbin.
 * Errors give the cause but no place. */
bool device_code_add(DeviceCode *code, Span image, unsigned compute_capability, GError **error);

/* The same for an image that is part of the running program. This one can also be the wrapper that
 * nvcc puts around fatbins, which holds pointers. */
bool device_code_add_loaded(DeviceCode *code, const void *image, unsigned compute_capability,
                            GError **error);

/* A fatbin that device_code_add reads back as the same code, which has one text. */
GBytes *device_code_to_fatbin(const DeviceCode *code, unsigned compute_capability);
