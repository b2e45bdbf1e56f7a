/* host_link.c: requests arrive having paid the latency, and queue here for the bandwidth. */
#include "sim/memory/network/host_link.h"

void host_link_init(HostLink *link, const Fabric *fabric, Cycle *alarm)
{
    const Config *config = fabric->config;
    *link = (HostLink){
        .fabric = fabric,
        .requests = post_mailbox(fabric->to_memory, host_mailbox(config)),
        .sender.id = (uint16_t)(config->sm_count + config->l2_slices),
        .sector_ticks = ticks_of(SECTOR_BYTES / config_host_bytes_per_cycle(config)),
    };
    link->requests->alarm = alarm;
}

Cycle host_link_run(HostLink *link, unsigned worker, Cycle until)
{
    post_sort(link->fabric->to_memory, worker, link->requests);
    while (mailbox_next(link->requests) < until) {
        const Request *request = mailbox_take(link->requests);
        Ticks transfer = sector_count(request->sectors) * link->sector_ticks;
        Cycle time = request->time;
        if (request->kind != REQUEST_READ)
            time = port_take(&link->to_host, time, transfer);
        if (answer_has_data(request))
            time = port_take(&link->from_host, time, transfer);
        fabric_answer(link->fabric, worker, &link->sender, time, request);
    }
    return mailbox_next(link->requests);
}
