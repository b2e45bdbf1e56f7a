/* assert_text.h: compare the text of a number that was just formatted. */
#pragma once

#include <glib.h>

/* `formatted` is a struct with an array `text`. It is kept in a variable, since g_assert_cmpstr
 * would read a returned struct after the end of its lifetime. */
#define assert_text(formatted, expected)                                                           \
    do {                                                                                           \
        __typeof__(formatted) kept = (formatted);                                                  \
        g_assert_cmpstr(kept.text, ==, expected);                                                  \
    } while (0)
