/* shadow_memory.h: finds what the host and the kernels write to the memory that both can reach.
 *
 * A program changes pinned, registered and managed memory without a call. So the mirror keeps a
 * copy of it, and is told which bytes kernels use. Any other change is the host's.
 */
#pragma once

#include "sim/exec/address_space.h"

#include <stddef.h>

typedef struct shadow_memory ShadowMemory;

/* A stretch of memory, of which the bytes that matter have a bit in `mask`, the lowest bit first.
 * That is NULL if all do. */
typedef struct patch {
    uint64_t address;
    size_t size;
    const uint8_t *bytes, *mask;
} Patch;

typedef void PatchFn(void *user, const Patch *patch);

ShadowMemory *shadow_new(void);
void shadow_free(ShadowMemory *shadow);

/* The copy starts as zeros. False if there is no memory for it. */
bool shadow_add(ShadowMemory *shadow, const Allocation *allocation);
void shadow_remove(ShadowMemory *shadow, const Allocation *allocation);

/* Takes in bytes that a replay will write by itself. Memory that is not mirrored is ignored. */
void shadow_accept(ShadowMemory *shadow, uint64_t address, uint64_t size);

/* A kernel is about to read these bytes. Any number of threads may call this one at once. */
void shadow_note_read(ShadowMemory *shadow, uint64_t address, uint64_t size);

/* A kernel has just written these. */
void shadow_note_write(ShadowMemory *shadow, uint64_t address, uint64_t size);

/* Forgets the reads. Returns the address of one that may have seen a write of the host's which
 * shadow_host_writes has not given, or 0 if there is none. */
uint64_t shadow_check_reads(ShadowMemory *shadow);

/* Each gives what has been written since it was last called. */
void shadow_host_writes(ShadowMemory *shadow, PatchFn *give, void *user);
void shadow_kernel_writes(ShadowMemory *shadow, PatchFn *give, void *user);
