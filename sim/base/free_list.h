/* free_list.h: the unused ranges of a space of numbers, handed out best fit first.
 *
 * Ranges that touch are merged. The same calls always give the same ranges.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct free_list FreeList;

FreeList *free_list_new(void);
void free_list_free(FreeList *list);

/* Adds a range, which overlaps none that is there. */
void free_list_give(FreeList *list, uint64_t start, uint64_t size);

/* Removes `size` from the start of the smallest range that holds it; false if none does. */
bool free_list_take(FreeList *list, uint64_t size, uint64_t *start);

/* Removes exactly this range; false unless all of it is there. */
bool free_list_take_at(FreeList *list, uint64_t start, uint64_t size);
