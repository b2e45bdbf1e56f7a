/* signals.h: waiting for a child process, a request to stop, or a time, whichever comes first. */
#pragma once

#include <signal.h>

typedef struct signals {
    sigset_t watched;
    int stop; /* the first signal that asked this process to stop, or 0 */
} Signals;

/* Blocks SIGINT, SIGTERM, SIGHUP and SIGQUIT, so that they only set `stop`, during signals_wait. A
 * signal that is being ignored, as under nohup, stays ignored, unless it is SIGTERM. */
Signals signals_watch(void);

/* Waits up to `seconds` for a child to end or for a request to stop. It may return early. */
void signals_wait(Signals *signals, double seconds);

/* For a child process, before it runs another program. The argument is not used. */
void signals_unblock(void *unused);

/* If a signal asked this process to stop, kills it with that signal, so a calling shell stops too.
 */
void signals_reraise(const Signals *signals);

/* Seconds on a clock that never goes back. */
double signals_now(void);
