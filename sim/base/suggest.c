/* suggest.c: a weighted edit distance (Damerau-Levenshtein) between a word and a name. */
#include "sim/base/suggest.h"

#include <glib.h>
#include <stdbool.h>

/* The cost of each kind of edit. Leaving out part of a name ("scheduler" for "sm.scheduler") is the
 * likeliest mistake, so it is the cheapest. */
enum { OMISSION = 1, SWAP = 2, WRONG_LETTER = 3, EXTRA_LETTER = 3 };
enum { LONGEST_WORD = 100 }; /* the rest is not compared */

/* Letter case does not matter, and neither does the choice of punctuation: l2_size is l2.size. */
static bool alike(char a, char b)
{
    return g_ascii_tolower(a) == g_ascii_tolower(b) || (g_ascii_ispunct(a) && g_ascii_ispunct(b));
}

static unsigned distance(const char *word, const char *name)
{
    size_t rows = strnlen(word, LONGEST_WORD) + 1, width = strlen(name) + 1;
    g_autofree unsigned *cost = g_new(unsigned, rows *width);
    for (size_t j = 0; j < width; j++)
        cost[j] = j * OMISSION;
    for (size_t i = 1; i < rows; i++) {
        unsigned *row = cost + i * width, *above = row - width;
        row[0] = i * EXTRA_LETTER;
        for (size_t j = 1; j < width; j++) {
            row[j] = above[j - 1] + (alike(word[i - 1], name[j - 1]) ? 0 : WRONG_LETTER);
            row[j] = MIN(row[j], above[j] + EXTRA_LETTER);
            row[j] = MIN(row[j], row[j - 1] + OMISSION);
            if (i > 1 && j > 1 && alike(word[i - 1], name[j - 2]) &&
                alike(word[i - 2], name[j - 1]))
                row[j] = MIN(row[j], (above - width)[j - 2] + SWAP);
        }
    }
    return cost[rows * width - 1];
}

void suggestion_consider(Suggestion *suggestion, const char *name)
{
    unsigned cost = distance(suggestion->word, name);
    if (!suggestion->name || cost < suggestion->distance) {
        suggestion->name = name;
        suggestion->distance = cost;
    }
}
