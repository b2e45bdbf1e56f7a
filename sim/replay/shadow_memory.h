/* shadow_memory.h: finds what the host and the kernels write to the memory that both can reach.
 *
 * A program changes pinned, registered and managed memory without a call. So this keeps a shadow
 * copy of that memory, and is told which bytes kernels read and write. Any other difference from
 * the copy is a write by the host.
 */
#pragma once

#include "sim/exec/address_space.h"

#include <stddef.h>

typedef struct shadow_memory ShadowMemory;

/* A range of memory with its contents. `mask` has a set bit for each byte that belongs to the
 * patch, the lowest bit first, or is NULL if all do. */
typedef struct patch {
    uint64_t address;
    size_t size;
    const uint8_t *bytes, *mask;
} Patch;

typedef void PatchFn(void *user, const Patch *patch);

ShadowMemory *shadow_new(void);
void shadow_free(ShadowMemory *shadow);

/* Starts to shadow an allocation, with a copy of all zeros. False if there is no memory for the
 * copy. */
bool shadow_add(ShadowMemory *shadow, const Allocation *allocation);
void shadow_remove(ShadowMemory *shadow, const Allocation *allocation);

/* Updates the copy with bytes that a replay will write by itself, such as a memcpy's, so that they
 * do not count as the host's. Memory that is not shadowed is ignored. */
void shadow_accept(ShadowMemory *shadow, uint64_t address, uint64_t size);

/* A kernel is about to read these bytes. Any number of threads may call this one at once. */
void shadow_note_read(ShadowMemory *shadow, uint64_t address, uint64_t size);

/* A kernel is about to write these. It must write the same to the copy. */
void shadow_note_write(ShadowMemory *shadow, uint64_t address, uint64_t size);

/* The copy of these bytes, or NULL unless there is one of them all. */
uint8_t *shadow_copy_of(const ShadowMemory *shadow, uint64_t address, uint64_t size);

/* Checks the kernels' reads since the last call for a race. Returns the address of one that may
 * have seen a write by the host that shadow_host_writes has not reported, or 0 if there is none. */
uint64_t shadow_check_reads(ShadowMemory *shadow);

/* Each passes `give` what the host, or the kernels, have written since it was last called. */
void shadow_host_writes(ShadowMemory *shadow, PatchFn *give, void *user);
void shadow_kernel_writes(ShadowMemory *shadow, PatchFn *give, void *user);
