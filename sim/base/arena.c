/* arena.c: a bump allocator. */
#include "sim/base/arena.h"

#include "sim/base/bits.h"

#include <string.h>

enum { CHUNK_BYTES = 32 * 1024 };

void *arena_allocate(Arena *arena, size_t size)
{
    size = round_up(MAX(size, 1), sizeof(uint64_t));
    if (size > arena->left) {
        arena->left = MAX(size, CHUNK_BYTES);
        arena->next = g_malloc0(arena->left);
        arena->chunks = g_slist_prepend(arena->chunks, arena->next);
    }
    void *memory = arena->next;
    arena->next += size;
    arena->left -= size;
    return memory;
}

char *arena_string(Arena *arena, const char *text, size_t length)
{
    return memcpy(arena_allocate(arena, length + 1), text, length);
}

void arena_clear(Arena *arena)
{
    g_slist_free_full(arena->chunks, g_free);
    *arena = (Arena){0};
}
