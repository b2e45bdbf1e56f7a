/* sparse_bitmap.h: a bitmap too large to store, such as one with a bit for each byte of a GPU.
 *
 * It is kept in chunks, and a chunk whose bits are all alike takes no memory. Runs of bits are as
 * in bitmap.h, and must lie within the size.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct sparse_bitmap SparseBitmap;

/* All its bits are clear. */
SparseBitmap *sparse_bitmap_new(uint64_t size);
void sparse_bitmap_free(SparseBitmap *bitmap);

void sparse_bitmap_fill(SparseBitmap *bitmap, uint64_t start, uint64_t end, bool value);

/* The first bit of a run that has this value, or `end`. */
uint64_t sparse_bitmap_find(const SparseBitmap *bitmap, uint64_t start, uint64_t end, bool value);

/* False if no chunk that the run touches has a bit set. It looks at no bits, so it is quick. */
bool sparse_bitmap_may_have(const SparseBitmap *bitmap, uint64_t start, uint64_t end);
