/* console.c: messages, and one line that is redrawn in place. */
#include "sim/runtime/process/console.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define ERASE_LINE "\r\033[K"

enum { UPDATE_MICROSECONDS = 250000, DEFAULT_COLUMNS = 80 };

Console console_open(void)
{
    return (Console){
        .is_terminal = isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0,
        .next_update = g_get_monotonic_time() + 2 * UPDATE_MICROSECONDS,
    };
}

void console_say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    fflush(stdout);
    fprintf(stderr, "warpsim: %s\n", g_strchomp(message));
}

/* The progress line is cut to this width, since a line that wraps could not be erased. */
static int usable_columns(void)
{
    struct winsize size;
    bool known = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
    return (known ? size.ws_col : DEFAULT_COLUMNS) - 1;
}

void console_show_line(Console *console, const char *format, ...)
{
    if (!console->is_terminal || g_get_monotonic_time() < console->next_update)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *line = g_strconcat("warpsim: ", text, NULL);
    fprintf(stderr, ERASE_LINE "%.*s", usable_columns(), line);
    console->line_shown = true;
    console->next_update = g_get_monotonic_time() + UPDATE_MICROSECONDS;
}

void console_hide_progress(Console *console)
{
    if (console->line_shown)
        fputs(ERASE_LINE, stderr);
    console->line_shown = false;
}
