/* suggest.h: which of some names a misspelt word was meant to be. */
#pragma once

/* Start one as {.word = WORD}, offer it every name, and read `name`. */
typedef struct suggestion {
    const char *word;
    const char *name; /* the nearest so far; the earliest of equals */
    unsigned distance;
} Suggestion;

void suggestion_consider(Suggestion *suggestion, const char *name);
