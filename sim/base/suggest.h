/* suggest.h: finds the name that a misspelt word most likely meant, for "did you mean". */
#pragma once

/* Start with {.word = WORD}, call suggestion_consider for every valid name, and read `name`. */
typedef struct suggestion {
    const char *word;
    const char *name; /* the nearest so far; a tie goes to the earlier name */
    unsigned distance;
} Suggestion;

void suggestion_consider(Suggestion *suggestion, const char *name);
