/* cluster_link.h: an SM's ports to the network among the SMs of its GPC.
 *
 * The network has a fixed latency, and carries a packet for each 32-byte sector that an access
 * touches. Its bandwidth is that of the ports at each end. Keeps no state but those.
 */
#pragma once

#include "sim/config/config.h"
#include "sim/exec/memory/remote_access.h"
#include "sim/memory/network/port.h"

typedef struct cluster_link {
    Port out, in;
    Cycle last_delivery; /* messages are delivered in the order in which they arrive */
} ClusterLink;

/* The time for which an access occupies each port, on its way there and on its way back. */
Ticks link_request_ticks(const Config *config, const RemoteAccess *access);
Ticks link_reply_ticks(const Config *config, const RemoteAccess *access);

/* The same for consecutive bytes. */
Ticks link_data_ticks(const Config *config, uint32_t bytes);

/* Sends something that takes the port for `busy`, and returns when it has left. */
static inline Cycle link_send(ClusterLink *link, Cycle now, Ticks busy)
{
    port_take(&link->out, now, busy);
    return port_free_at(&link->out);
}

/* The last byte of something that takes `port` for `busy` has reached it. If the port was free
 * meanwhile, that is also when it has passed, which this returns. */
static inline Cycle port_receive(Port *port, Cycle now, Ticks busy)
{
    port_take(port, now - MIN(now, busy / TICKS_PER_CYCLE), busy);
    return MAX(now, port_free_at(port));
}

/* The least time in which anything gets from one SM to another. */
static inline Cycle link_lookahead(const Config *config)
{
    return MIN(config->cluster_latency, config->cluster_signal_latency);
}
