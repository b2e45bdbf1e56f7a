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

/* Prints text after what the program has printed so far. If nothing reads stderr any more, the text
 * is lost, and the process goes on. */
void console_write(const char *text);

/* The same for "warpsim: " and a line. */
void console_say(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Says that a result may not be what the user expects: an option that is ignored, a guess, a
 * refused call. The same text is printed only once, and is kept for run.json's `warnings`. Any
 * thread may call this at any time, with or without a run folder. */
void console_warn(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* The same, for a warning about what the program asked of CUDA or how it was built. A recording
 * keeps these for its replays, which see neither. */
void console_warn_of_program(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Those warnings so far, with this between them. The caller frees the text. */
#define WARNING_SEPARATOR "\n\n"
char *console_program_warnings(void);

/* This process's warnings so far, in order. The caller frees them. */
GStrv console_warnings(void);

/* If this environment variable names a file, each warning is also appended to it, ending with a
 * NUL. That is how warpsim learns of those from a process that is killed, or that writes no run. */
#define WARNINGS_VARIABLE "WARPSIM_WARNINGS"

/* Draws the progress line, a few times a second at most. */
void console_show_line(Console *console, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Erases the progress line. Do this before anything else is printed. */
void console_hide_progress(Console *console);
