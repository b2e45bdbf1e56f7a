/* signals.c: the signals are blocked and taken with sigtimedwait, so there are no handlers. */
#include "sim/sweep/signals.h"

#include <glib.h>
#include <math.h>
#include <sys/resource.h>

Signals signals_watch(void)
{
    static const int numbers[] = {SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    Signals signals = {0};
    signal(SIGCHLD, SIG_DFL);
    signal(SIGTERM, SIG_DFL);
    sigemptyset(&signals.watched);
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        struct sigaction action;
        if (sigaction(numbers[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&signals.watched, numbers[i]);
    }
    sigprocmask(SIG_BLOCK, &signals.watched, NULL);
    return signals;
}

void signals_wait(Signals *signals, double seconds)
{
    double whole, part = modf(fmax(seconds, 0), &whole);
    struct timespec limit = {(time_t)whole, (long)(part * 1e9)};
    for (int number; (number = sigtimedwait(&signals->watched, NULL, &limit)) > 0;) {
        if (number != SIGCHLD && !signals->stop)
            signals->stop = number;
        limit = (struct timespec){0};
    }
}

void signals_unblock(G_GNUC_UNUSED void *unused)
{
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

void signals_reraise(const Signals *signals)
{
    if (!signals->stop)
        return;
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    raise(signals->stop);
    signals_unblock(NULL);
}

double signals_now(void)
{
    return (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}
