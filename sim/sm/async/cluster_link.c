/* cluster_link.c: count an access's packets. */
#include "sim/sm/async/cluster_link.h"

#include "sim/base/bits.h"
#include "sim/memory/network/request.h"

/* Each lane starts a new packet unless it is in the sector of the lane before. */
static unsigned packet_count(const Footprint *part)
{
    unsigned packets = 0;
    uint64_t last = UINT64_MAX;
    FOR_EACH_LANE (lane, part->lanes) {
        uint64_t sector = (part->base + part->offsets.lane[lane]) / SECTOR_BYTES;
        packets += sector != last;
        last = sector;
    }
    return packets;
}

Ticks link_data_ticks(const Config *config, uint32_t bytes)
{
    return ticks_of(bytes / config->cluster_bytes);
}

Ticks link_request_ticks(const Config *config, const RemoteAccess *access)
{
    unsigned packets = packet_count(&access->part);
    if (access->kind == EFFECT_STORE)
        return link_data_ticks(config, packets * SECTOR_BYTES);
    return packets * ticks_of(access->kind == EFFECT_LOAD ? config->cluster_read_interval
                                                          : config->cluster_atomic_interval);
}

Ticks link_reply_ticks(const Config *config, const RemoteAccess *access)
{
    return link_data_ticks(config, packet_count(&access->part) * SECTOR_BYTES);
}
