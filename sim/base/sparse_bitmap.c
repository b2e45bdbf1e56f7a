/* sparse_bitmap.c: each chunk counts its set bits, and has words only while they are mixed. */
#include "sim/base/sparse_bitmap.h"

#include "sim/base/bitmap.h"
#include "sim/base/bits.h"

#include <glib.h>
#include <string.h>

enum { CHUNK_BITS = 1 << 20 };

typedef struct bitmap_chunk {
    uint64_t *words; /* NULL if `count` is 0 or CHUNK_BITS */
    uint64_t count;
} BitmapChunk;

struct sparse_bitmap {
    BitmapChunk *chunks;
    uint64_t chunk_count;
};

SparseBitmap *sparse_bitmap_new(uint64_t size)
{
    SparseBitmap *bitmap = g_new(SparseBitmap, 1);
    bitmap->chunk_count = divide_up(size, CHUNK_BITS);
    bitmap->chunks = g_new0(BitmapChunk, bitmap->chunk_count);
    return bitmap;
}

void sparse_bitmap_free(SparseBitmap *bitmap)
{
    for (uint64_t i = 0; i < bitmap->chunk_count; i++)
        g_free(bitmap->chunks[i].words);
    g_free(bitmap->chunks);
    g_free(bitmap);
}

static void fill_chunk(BitmapChunk *chunk, uint64_t start, uint64_t end, bool value)
{
    uint64_t uniform = value ? CHUNK_BITS : 0;
    if (end - start == CHUNK_BITS) {
        chunk->count = uniform;
    } else if (chunk->count != uniform) {
        if (!chunk->words)
            chunk->words = memset(g_malloc(CHUNK_BITS / 8), value ? 0 : 0xff, CHUNK_BITS / 8);
        uint64_t changed = bitmap_fill(chunk->words, start, end, value);
        chunk->count = value ? chunk->count + changed : chunk->count - changed;
    }
    if (chunk->count == uniform)
        g_clear_pointer(&chunk->words, g_free);
}

void sparse_bitmap_fill(SparseBitmap *bitmap, uint64_t start, uint64_t end, bool value)
{
    for (uint64_t base = round_down(start, CHUNK_BITS); base < end; base += CHUNK_BITS)
        fill_chunk(&bitmap->chunks[base / CHUNK_BITS], MAX(start, base) - base,
                   MIN(end - base, CHUNK_BITS), value);
}

uint64_t sparse_bitmap_find(const SparseBitmap *bitmap, uint64_t start, uint64_t end, bool value)
{
    for (uint64_t base = round_down(start, CHUNK_BITS); base < end; base += CHUNK_BITS) {
        const BitmapChunk *chunk = &bitmap->chunks[base / CHUNK_BITS];
        uint64_t from = MAX(start, base) - base, to = MIN(end - base, CHUNK_BITS);
        uint64_t found = chunk->words                  ? bitmap_find(chunk->words, from, to, value)
                         : (chunk->count > 0) == value ? from
                                                       : to;
        if (found < to)
            return base + found;
    }
    return end;
}

bool sparse_bitmap_may_have(const SparseBitmap *bitmap, uint64_t start, uint64_t end)
{
    for (uint64_t index = start / CHUNK_BITS; index * CHUNK_BITS < end; index++)
        if (bitmap->chunks[index].count)
            return true;
    return false;
}
