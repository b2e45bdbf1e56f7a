/* store.h: put the lines of a whole sample into their metrics' columns. */
#pragma once

#include "logparse/model/metric.h"

/* Where one metric's values go. Zero it, and set `metric`. */
typedef struct store {
    Metric *metric;
    size_t last_sample; /* the index of the last sample stored, plus 1 */
    uint32_t position;  /* for a shape without indices: the row of the next value in that sample */
    uint32_t next_row;  /* a guess at the next row: rows come in the same order in each sample */
    GHashTable *rows;   /* index and bank -> row + 1 */
    bool unsorted;
    GByteArray *lines_seen; /* CFLog: a flag for each PTX line */
} Store;

/* Why the numbers cannot be a line of this shape, or NULL if they can. */
const char *store_check_line(const Metric *metric, const double *numbers, size_t count);

/* Stores a line that has passed store_check_line(). Returns the bytes of memory that this took. */
size_t store_line(Store *store, size_t sample, const double *numbers, size_t count);

/* Puts the rows in order. More lines may be stored afterwards. */
void store_finish(Store *store, size_t samples);

void store_clear(Store *store);
