/* port.h: a resource that serves one user at a time, such as a link or a bus.
 *
 * A port is only the time at which it is next free. That is kept in ticks, which are fractions of a
 * cycle, since a transfer can take less than a cycle and DRAM has its own clock.
 */
#pragma once

#include "sim/stats/counters.h"

typedef uint64_t Ticks;
enum { TICKS_PER_CYCLE = 1024 };

typedef struct port {
    Ticks free_at;
} Port;

static inline Ticks ticks_of(double cycles)
{
    return (Ticks)(cycles * TICKS_PER_CYCLE + 0.5);
}

/* The cycle in which the next user could start. */
static inline Cycle port_free_at(const Port *port)
{
    return port->free_at / TICKS_PER_CYCLE;
}

/* Takes the port as soon as it is free, but not before `ready`. Returns the cycle of the start. */
static inline Cycle port_take(Port *port, Cycle ready, Ticks duration)
{
    Ticks start = ready * TICKS_PER_CYCLE;
    if (start < port->free_at)
        start = port->free_at;
    port->free_at = start + duration;
    return start / TICKS_PER_CYCLE;
}
