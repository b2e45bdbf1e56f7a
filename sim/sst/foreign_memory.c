/* foreign_memory.c: one unit reads every slice's mailbox, and queues the requests by SM. */
#include "sim/sst/foreign_memory.h"

#include "sim/base/fifo.h"
#include "sim/base/pool.h"
#include "sim/config/gpgpusim.h"
#include "sim/config/option.h"
#include "sim/exec/address_space.h"

typedef struct flight {
    Request request;
    Sectors unsent, unanswered;
} Flight;

struct foreign_memory {
    MemorySystem system; /* first, so that one is the other */
    ForeignLink *link;
    Cycle event_time;
    Sender sender;
    Pool flights; /* a token is a flight's number and a sector */
    Fifo *queues; /* for each SM, the flights that have unsent sectors */
    uint32_t queued, in_flight;
};

void foreign_memory_adapt(Config *config, const char *host)
{
    g_autofree char *name = config->name;
    config->name = g_strconcat(name, "+", host, NULL);
    config->crossbar_latency = config->l2_latency = 1;
}

unsigned foreign_sms_per_core(const Config *config)
{
    return config->gpgpusim ? config->gpgpusim->sms_per_cluster : 1;
}

unsigned foreign_cores(const Config *config)
{
    return (config->sm_count - 1) / foreign_sms_per_core(config) + 1;
}

bool foreign_check_cores(const Config *config, unsigned cores, GError **error)
{
    return cores == foreign_cores(config) ||
           config_reject(config, "sm.count", error, "needs balar's gpu_cores to be %u, not %u",
                         foreign_cores(config), cores);
}

/* A host knows only the device's memory. Pinned memory is folded into its third quarter, and
 * threads' local memory into the last. */
static uint64_t host_address(const Config *config, uint64_t physical)
{
    uint64_t quarter = (uint64_t)config->memory_mib << 18;
    if (physical >= PHYSICAL_HOST)
        return 2 * quarter + (physical - PHYSICAL_HOST) % quarter;
    if (physical >= PHYSICAL_LOCAL)
        return 3 * quarter + (physical - PHYSICAL_LOCAL) % quarter;
    return physical % (4 * quarter);
}

static void post_answer(ForeignMemory *memory, unsigned worker, const Request *request,
                        Cycle arrival)
{
    const Interconnect *interconnect = &memory->system.interconnect;
    switch_send(interconnect->to_sms, worker, request->sm, &memory->sender, arrival, request);
}

static void accept(ForeignMemory *memory, unsigned worker, Request *request)
{
    if (request->route == ROUTE_CONSTANT || request->route == ROUTE_CODE) {
        request->served = (uint32_t)request->time;
        post_answer(memory, worker, request,
                    request->time + memory->system.interconnect.config->constant_far_latency);
        return;
    }
    uint32_t number = pool_take(&memory->flights);
    *(Flight *)pool_item(&memory->flights, number) = (Flight){*request, request->sectors, 0};
    *(uint32_t *)fifo_push(&memory->queues[request->sm]) = number;
    memory->queued++;
    memory->in_flight++;
    memory->system.keeps_time = false;
}

static void await_cycle(const ForeignLink *link, Cycle cycle)
{
    if (link->await_cycle)
        link->await_cycle(link->user, cycle);
}

static void run_unit(MemorySystem *system, unsigned unit G_GNUC_UNUSED, unsigned worker,
                     Cycle until)
{
    ForeignMemory *memory = (ForeignMemory *)system;
    const Interconnect *interconnect = &system->interconnect;
    await_cycle(memory->link, until - 1);
    memory->event_time = NEVER;
    for (unsigned slice = 0; slice < interconnect->config->l2_slices; slice++) {
        Mailbox *mailbox = switch_mailbox(interconnect->to_memory, request_mailbox(slice));
        switch_sort(interconnect->to_memory, worker, mailbox);
        while (mailbox_next(mailbox) < until)
            accept(memory, worker, mailbox_take(mailbox));
        memory->event_time = MIN(memory->event_time, mailbox_next(mailbox));
    }
    /* A GPU that runs freely must not pass a cycle in which an answer could come. */
    if (memory->link->await_cycle && memory->in_flight) {
        memory->event_time = until;
        await_cycle(memory->link, until);
    }
}

static void free_memory(MemorySystem *system)
{
    ForeignMemory *memory = (ForeignMemory *)system;
    memory->link->memory = NULL;
    memory->link->was_abandoned |= memory->in_flight > 0;
    for (unsigned sm = 0; sm < system->interconnect.config->sm_count; sm++)
        fifo_clear(&memory->queues[sm]);
    g_free(memory->queues);
    pool_clear(&memory->flights);
    interconnect_clear(&system->interconnect);
    g_free(memory);
}

MemorySystem *foreign_memory_new(const Config *config, unsigned workers, void *link)
{
    ForeignMemory *memory = g_new(ForeignMemory, 1);
    *memory = (ForeignMemory){
        .system = {.interconnect = interconnect_of(config, workers, false),
                   .unit_count = 1,
                   .event_times = &memory->event_time,
                   .reply_time = 1,
                   .lookahead = 1,
                   .keeps_time = true, /* while the host owes it nothing */
                   .run_unit = run_unit,
                   .free = free_memory},
        .link = link,
        .event_time = NEVER,
        .sender.id = (uint16_t)config->sm_count,
        .flights = pool_of(NULL, sizeof(Flight)),
        .queues = g_new(Fifo, config->sm_count),
    };
    for (unsigned sm = 0; sm < config->sm_count; sm++)
        memory->queues[sm] = fifo_of(NULL, sizeof(uint32_t));
    for (unsigned slice = 0; slice < config->l2_slices; slice++)
        switch_mailbox(memory->system.interconnect.to_memory, request_mailbox(slice))->event_time =
            &memory->event_time;
    memory->link->memory = memory;
    return &memory->system;
}

/* Returns whether the host took every sector. It may answer one before it returns. */
static bool offer(ForeignMemory *memory, uint32_t number)
{
    static const WarpsimAccess accesses[] = {
        [REQUEST_READ] = WARPSIM_READ,
        [REQUEST_ATOMIC] = WARPSIM_ATOMIC,
        [REQUEST_WRITE] = WARPSIM_WRITE,
        [REQUEST_REDUCTION] = WARPSIM_ATOMIC,
    };
    const ForeignLink *link = memory->link;
    Flight *flight = pool_item(&memory->flights, number);
    Request *request = &flight->request;
    while (flight->unsent) {
        unsigned sector = (unsigned)__builtin_ctz(flight->unsent);
        uint64_t physical = (uint64_t)request->line * LINE_BYTES + sector * SECTOR_BYTES;
        WarpsimRequest offered = {.token = (uint64_t)number * LINE_SECTORS + sector,
                                  .address =
                                      host_address(memory->system.interconnect.config, physical),
                                  .size = SECTOR_BYTES,
                                  .sm = request->sm,
                                  .access = accesses[request->kind]};
        request->served = (uint32_t)(link->cycle - 1);
        flight->unsent ^= 1 << sector;
        flight->unanswered ^= 1 << sector;
        if (!link->send(link->user, &offered)) {
            flight->unsent ^= 1 << sector;
            flight->unanswered ^= 1 << sector;
            return false;
        }
    }
    return true;
}

void foreign_link_send(ForeignLink *link)
{
    ForeignMemory *memory = link->memory;
    if (!memory)
        return;
    for (unsigned sm = 0; memory->queued && sm < memory->system.interconnect.config->sm_count;
         sm++) {
        Fifo *queue = &memory->queues[sm];
        while (queue->count && offer(memory, *(uint32_t *)fifo_at(queue, 0))) {
            fifo_pop(queue);
            memory->queued--;
        }
    }
}

bool foreign_link_answer(ForeignLink *link, uint64_t token)
{
    ForeignMemory *memory = link->memory;
    uint64_t number = token / LINE_SECTORS;
    if (!memory || number == 0 || number > memory->flights.count)
        return link->was_abandoned;
    Flight *flight = pool_item(&memory->flights, (uint32_t)number);
    Sectors sector = 1 << token % LINE_SECTORS;
    if (!(flight->unanswered & sector))
        return link->was_abandoned;
    flight->unanswered ^= sector;
    if (flight->unsent || flight->unanswered)
        return true;
    post_answer(memory, 0, &flight->request, link->cycle);
    switch_deliver(memory->system.interconnect.to_sms);
    pool_give_back(&memory->flights, (uint32_t)number);
    memory->system.keeps_time = --memory->in_flight == 0;
    return true;
}
