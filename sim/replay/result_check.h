/* result_check.h: compares what a replay gives the host with what was recorded. */
#pragma once

#include "sim/runtime/loader/span.h"

#include <glib.h>

typedef struct result_check {
    uint64_t results, bytes; /* compared */
    uint64_t wrong_results, wrong_bytes;
} ResultCheck;

/* Compares the bytes whose bit is set in `mask`, or all if that is NULL. The first few results that
 * differ are reported on stderr, as "FILE:LINE: WHAT at ADDRESS differs...". */
void result_check_compare(ResultCheck *check, const char *file, uint64_t line, const char *what,
                          uint64_t address, Span expected, const uint8_t *mask,
                          const uint8_t *actual);

/* A one-line summary of the comparisons, which the caller frees. */
char *result_check_describe(const ResultCheck *check);

/* Whether the mask selects a byte: byte i has bit i % 8 of mask[i / 8]. NULL selects every byte. */
static inline bool mask_has(const uint8_t *mask, size_t index)
{
    return !mask || mask[index / 8] >> index % 8 & 1;
}
