/* text.h: append numbers and quoted strings to a GString, whatever the program's locale.
 *
 * A run writes millions of numbers, most of them 0, so these avoid printf.
 */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdint.h>

/* Room for `length` more bytes. Write them, then pass the end to text_commit. */
static inline char *text_reserve(GString *text, size_t length)
{
    size_t used = text->len;
    if (G_UNLIKELY(used + length >= text->allocated_len))
        g_string_set_size(text, used + length)->len = used;
    return text->str + used;
}

static inline void text_commit(GString *text, char *end)
{
    *end = '\0';
    text->len = end - text->str;
}

enum { TEXT_MAX_DIGITS = 20 };

/* Writes the digits at `at`, and returns their end. */
char *text_digits(char *at, uint64_t value);

/* `separator`, then the number. */
static inline void text_number(GString *text, char separator, uint64_t value)
{
    char *at = text_reserve(text, 1 + TEXT_MAX_DIGITS);
    *at++ = separator;
    if (value < 10)
        *at++ = (char)('0' + value);
    else
        at = text_digits(at, value);
    text_commit(text, at);
}

/* A space, then the quotient to at most `decimals` places; 0 if `divisor` is. */
void text_ratio(GString *text, double dividend, double divisor, unsigned decimals);

/* A field of a CSV file, quoted if it needs to be. NULL is empty. */
void text_csv_field(GString *text, const char *field);

/* A JSON string. As in text_csv_field, bytes that are not UTF-8 become U+FFFD. */
void text_json_string(GString *text, const char *string);

/* Any JSON value, which this releases. `flags` are Jansson's. */
void text_json(GString *text, json_t *json, size_t flags);
