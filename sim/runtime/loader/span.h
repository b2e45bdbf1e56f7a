/* span.h: a range of bytes that something else owns, and bounds-checked reads from it. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef struct span {
    const uint8_t *data;
    size_t size;
} Span;

static inline Span span_of_bytes(GBytes *bytes)
{
    return (Span){g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)};
}

/* A part of a span. It is empty, with NULL data, if the part would reach outside the span. */
static inline Span span_part(Span span, uint64_t offset, uint64_t size)
{
    if (!span.data || offset > span.size || size > span.size - offset)
        return (Span){NULL, 0};
    return (Span){span.data + offset, size};
}

/* Copies `size` bytes from `offset`, which need not be aligned. False if they are out of bounds. */
static inline bool span_read(Span span, uint64_t offset, void *value, size_t size)
{
    Span part = span_part(span, offset, size);
    if (part.data)
        memcpy(value, part.data, size);
    return part.data;
}
