/* console.c: messages, and one line that is redrawn in place. */
#include "sim/runtime/process/console.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define ERASE_LINE "\r\033[K"

enum { UPDATE_MICROSECONDS = 250000, DEFAULT_COLUMNS = 80, MAX_WARNINGS = 1000 };

/* These belong to the process, as stderr does: some come before there is a context. */
static struct {
    GMutex lock;
    char *texts[MAX_WARNINGS + 1]; /* ends with NULL */
    bool of_program[MAX_WARNINGS];
    unsigned count;
} warnings;

Console console_open(void)
{
    return (Console){
        .is_terminal = isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0,
        .next_update = g_get_monotonic_time() + 2 * UPDATE_MICROSECONDS,
    };
}

void console_write(const char *text)
{
    sigset_t broken_pipe, before;
    sigemptyset(&broken_pipe);
    sigaddset(&broken_pipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &broken_pipe, &before);
    fflush(stdout);
    fputs(text, stderr);
    if (!sigismember(&before, SIGPIPE))
        sigtimedwait(&broken_pipe, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void console_say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *line = g_strconcat("warpsim: ", g_strchomp(message), "\n", NULL);
    console_write(line);
}

/* The text to print, or NULL if it has been printed or there have been too many. */
static const char *keep_warning(const char *text, bool of_program)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&warnings.lock);
    if (warnings.count == MAX_WARNINGS || g_strv_contains((const char **)warnings.texts, text))
        return NULL;
    warnings.of_program[warnings.count] = of_program;
    bool is_last = warnings.count == MAX_WARNINGS - 1;
    return warnings.texts[warnings.count++] =
               g_strdup(is_last ? "there are more warnings, which are left out" : text);
}

static void pass_to_parent(const char *text)
{
    const char *path = g_getenv(WARNINGS_VARIABLE);
    int file = path ? open(path, O_WRONLY | O_APPEND | O_CLOEXEC | O_NOFOLLOW) : -1;
    if (file < 0)
        return;
    if (write(file, text, strlen(text) + 1) < 0)
        console_say("%s: %s", path, g_strerror(errno));
    close(file);
}

G_GNUC_PRINTF(2, 0) static void warn(bool of_program, const char *format, va_list arguments)
{
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    const char *text = keep_warning(g_strchomp(message), of_program);
    if (text) {
        pass_to_parent(text);
        console_say("%s", text);
    }
}

void console_warn(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    warn(false, format, arguments);
    va_end(arguments);
}

void console_warn_of_program(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    warn(true, format, arguments);
    va_end(arguments);
}

char *console_program_warnings(void)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&warnings.lock);
    GString *all = g_string_new(NULL);
    for (unsigned i = 0; i < warnings.count; i++)
        if (warnings.of_program[i])
            g_string_append_printf(all, "%s%s", all->len ? WARNING_SEPARATOR : "",
                                   warnings.texts[i]);
    return g_string_free(all, FALSE);
}

GStrv console_warnings(void)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&warnings.lock);
    return g_strdupv(warnings.texts);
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
