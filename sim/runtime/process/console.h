/* console.h: the simulator's messages on stderr, and the progress line on a terminal. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct console {
    bool is_terminal;
    bool line_shown;
    int64_t next_update; /* by the host's clock */
} Console;

Console console_open(void);

/* Prints "warpsim: " and a line, after what the program has printed so far. */
void console_say(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Draws the progress line, a few times a second at most. */
void console_show_line(Console *console, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Erases the progress line. Do this before anything else is printed. */
void console_hide_progress(Console *console);
