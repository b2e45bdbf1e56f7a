/* allocator.h: the calls with which a program allocates and frees memory of every kind.
 *
 * They check the program's pointers and handles. As in CUDA, freeing waits for the device unless it
 * is stream-ordered.
 */
#pragma once

#include "sim/runtime/memory/array.h"
#include "sim/runtime/queue/stream.h"

/* Rows of pitched memory and of arrays start on a multiple of this. */
enum { PITCH_ALIGNMENT = 512 };

/* A size of 0 succeeds, and sets `pointer` to NULL. */
Status memory_allocate(Context *context, MemoryKind kind, size_t size, unsigned flags,
                       void **pointer);

/* Allocates device memory with padded rows. `extent` is in bytes, rows and slices. */
Status memory_allocate_pitched(Context *context, Extent extent, void **pointer, size_t *pitch);

/* Waits for the device, and frees the memory. It must be pinned memory if `on_host` (cudaFreeHost),
 * and device or managed memory if not (cudaFree). */
Status memory_release(Context *context, void *pointer, bool on_host);

Status memory_register(Context *context, void *pointer, size_t size, unsigned flags);
Status memory_unregister(Context *context, void *pointer);

/* The stream-ordered allocator: cudaMallocAsync and cudaFreeAsync. */
Status memory_allocate_async(Context *context, MemoryPool *pool, size_t size, Stream *handle,
                             void **pointer);
Status memory_free_async(Context *context, void *pointer, Stream *handle);

/* Makes the work of a graph's allocation node. Every launch of the graph gets the same address. */
Status memory_allocation_work(Context *context, size_t size, Work *work);

/* These wait for the device, and then free an array. They accept NULL. */
Status array_destroy(Context *context, CudaArray *array);
Status mipmap_destroy(Context *context, Mipmap *mipmap);
