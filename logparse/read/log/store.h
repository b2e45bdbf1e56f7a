/* store.h: put the lines of a whole sample into their metrics' columns. */
#pragma once

#include "logparse/model/metric.h"

/* Where one metric's values go. Zero it, and set `metric`. */
typedef struct store {
    Metric *metric;
    size_t last_sample; /* one more than the last sample stored */
    uint32_t position;  /* in a shape without indices, of the next value in that sample */
    uint32_t next_row;  /* rows come in the same order in each sample, so this is the likely one */
    GHashTable *rows;   /* index and bank -> row + 1 */
    bool unsorted;
    GByteArray *lines_seen; /* CFLog: a flag for each PTX line */
} Store;

/* Why the numbers cannot be a line of this shape, or NULL if they can. */
const char *store_check_line(const Metric *metric, const double *numbers, size_t count);

/* Returns the bytes that it took. The line has passed store_check_line(). */
size_t store_line(Store *store, size_t sample, const double *numbers, size_t count);

/* Puts the rows in order. More lines may be stored afterwards. */
void store_finish(Store *store, size_t samples);

void store_clear(Store *store);
