/* host_link.h: the link to pinned host memory: a latency, and a bandwidth each way. */
#pragma once

#include "sim/memory/network/interconnect.h"
#include "sim/memory/network/port.h"

typedef struct host_link {
    const Interconnect *interconnect;
    Mailbox *requests;
    Sender sender;
    Port to_host, from_host;
    Ticks sector_ticks;
} HostLink;

void host_link_init(HostLink *link, const Interconnect *interconnect, Cycle *event_time);

/* Serves the requests that arrive before `until`, and returns the time of the next. */
Cycle host_link_run(HostLink *link, unsigned worker, Cycle until);
