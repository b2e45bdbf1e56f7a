/* advice.h: cudaMemAdvise and prefetches. Managed memory never migrates here, so these hints change
 * nothing. They are stored, page by page, only for the program to read back. */
#pragma once

#include "sim/runtime/memory/buffer.h"

/* A `place` below is a device's number, or one of these. */
enum { CPU_DEVICE = -1, NO_DEVICE = -2 };

/* `advice` is a cudaMemoryAdvise. */
Status advice_give(const Context *context, const void *pointer, size_t size, unsigned advice,
                   int place);

Status advice_note_prefetch(const Context *context, const void *pointer, size_t size, int place);

/* `attribute` is a cudaMemRangeAttribute, and `bytes` the size of `values`. */
Status advice_read(const Context *context, const void *pointer, size_t size, unsigned attribute,
                   int *values, size_t bytes);
