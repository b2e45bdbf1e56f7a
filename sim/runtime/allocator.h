/* allocator.h: the program's calls for memory of every kind. They check pointers and handles. */
#pragma once

#include "sim/runtime/memory/array.h"
#include "sim/runtime/queue/stream.h"

/* Rows of pitched memory and of arrays start on a multiple of this. */
enum { PITCH_ALIGNMENT = 512 };

/* Gives NULL for no bytes. */
Status memory_allocate(Context *context, MemoryKind kind, size_t size, unsigned flags,
                       void **pointer);

/* Device memory for `extent`, which is in bytes, rows and slices. */
Status memory_allocate_pitched(Context *context, Extent extent, void **pointer, size_t *pitch);

/* Waits for the device, and frees pinned memory if `on_host`, and else any other. */
Status memory_release(Context *context, void *pointer, bool on_host);

Status memory_register(Context *context, void *pointer, size_t size, unsigned flags);
Status memory_unregister(Context *context, void *pointer);

/* Stream-ordered memory. */
Status memory_allocate_async(Context *context, MemoryPool *pool, size_t size, Stream *handle,
                             void **pointer);
Status memory_free_async(Context *context, void *pointer, Stream *handle);

/* The work of a graph's node that allocates. Its address is fixed from now on. */
Status memory_allocation_work(Context *context, size_t size, Work *work);

/* These wait for the device, and then free an array. They accept NULL. */
Status array_destroy(Context *context, CudaArray *array);
Status mipmap_destroy(Context *context, Mipmap *mipmap);
