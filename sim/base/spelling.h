/* spelling.h: which of some names a misspelt word was meant to be. */
#pragma once

/* Start one as {.word = WORD}, offer it every name, and read `name`. */
typedef struct nearest {
    const char *word;
    const char *name; /* the nearest so far; the earliest of equals */
    unsigned distance;
} Nearest;

void nearest_offer(Nearest *nearest, const char *name);
