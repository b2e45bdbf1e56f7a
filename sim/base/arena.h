/* arena.h: zeroed memory for many small things that are all freed together. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* All zero is an empty arena. */
typedef struct arena {
    GSList *chunks;
    char *next;
    size_t left;
} Arena;

void *arena_allocate(Arena *arena, size_t size);
char *arena_string(Arena *arena, const char *text, size_t length);
void arena_clear(Arena *arena);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Arena, arena_clear)

#define ARENA_NEW(arena, type, count) ((type *)arena_allocate(arena, sizeof(type) * (count)))
