/* segments.h: the tables in which the special function unit interpolates. */
#pragma once

#include <assert.h>
#include <stdint.h>

/* A segment is a parabola over [0, 1), as three coefficients in units of 2^-26. */
enum { CONSTANT, LINEAR, QUADRATIC, COEFFICIENTS };

typedef struct segment_table {
    int32_t bias; /* added to every value in place of rounding, in units of 2^-41 */
    int32_t coefficients[128 * COEFFICIENTS + 1]; /* up to 128 rows, and a word of padding */
} SegmentTable;

static_assert(COEFFICIENTS == 3, "read_segments loads four words for a row, so one pads the last");

/* Each table's segments divide its range evenly, or each of its binades if it has several. */
extern const SegmentTable reciprocal_table;      /* 1 / x, from 1 to 2 */
extern const SegmentTable reciprocal_root_table; /* 1 / sqrt(x), from 1 to 4 */
extern const SegmentTable root_table;            /* sqrt(x), from 1 to 4 */
extern const SegmentTable exponential_table;     /* 2^x, from 0 to 1 */
extern const SegmentTable logarithm_table;       /* log2(x), from 1 to 2 */
extern const SegmentTable sine_table;            /* over a quarter of a turn */
extern const SegmentTable tanh_table;            /* from 2^-8 to 8 */
