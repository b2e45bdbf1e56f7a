/* dispatch.c: each SM's room, as the dispatcher knows it. */
#include "sim/gpu/dispatch.h"

#include "sim/memory/network/port.h"

typedef struct room {
    uint32_t blocks, warps, registers, shared_bytes; /* in use */
    uint32_t carveout;                               /* changes only while the SM is empty */
} Room;

typedef struct vacancy {
    Cycle time;
    uint32_t sm;
    Occupancy freed;
} Vacancy;

struct dispatcher {
    const Config *config;
    Sm *const *sms;
    Room *rooms;
    GPtrArray *waiting; /* launches with blocks left, oldest first */
    GArray *vacancies;  /* that it has yet to learn of, latest first once sorted */
    bool sorted;
    Port port;
    unsigned next_sm;

    /* Only the SMs in this queue can have room for a block of `served`. */
    const Launch *served;
    GQueue hopefuls;
    GList *links; /* one for each SM; its data is set while it is in the queue */
};

Dispatcher *dispatcher_new(const Config *config, Sm *const *sms)
{
    Dispatcher *dispatcher = g_new(Dispatcher, 1);
    *dispatcher = (Dispatcher){
        .config = config,
        .sms = sms,
        .rooms = g_new0(Room, config->sm_count),
        .waiting = g_ptr_array_new(),
        .vacancies = g_array_new(false, false, sizeof(Vacancy)),
        .links = g_new0(GList, config->sm_count),
    };
    return dispatcher;
}

void dispatcher_free(Dispatcher *dispatcher)
{
    g_free(dispatcher->rooms);
    g_ptr_array_unref(dispatcher->waiting);
    g_array_unref(dispatcher->vacancies);
    g_free(dispatcher->links);
    g_free(dispatcher);
}

void dispatcher_add(Dispatcher *dispatcher, Launch *launch)
{
    g_ptr_array_add(dispatcher->waiting, launch);
}

void dispatcher_note_end(Dispatcher *dispatcher, unsigned sm, const Launch *launch, Cycle time)
{
    Vacancy vacancy = {time + dispatcher->config->dispatch_latency, sm, launch->occupancy};
    g_array_append_val(dispatcher->vacancies, vacancy);
    dispatcher->sorted = false;
}

static int latest_first(const void *left, const void *right)
{
    const Vacancy *a = left, *b = right;
    if (a->time != b->time)
        return a->time > b->time ? -1 : 1;
    return (int)b->sm - (int)a->sm;
}

static const Vacancy *first_vacancy(Dispatcher *dispatcher)
{
    GArray *vacancies = dispatcher->vacancies;
    if (!dispatcher->sorted)
        g_array_sort(vacancies, latest_first);
    dispatcher->sorted = true;
    return vacancies->len ? &g_array_index(vacancies, Vacancy, vacancies->len - 1) : NULL;
}

static void hope_for(Dispatcher *dispatcher, unsigned sm)
{
    GList *link = &dispatcher->links[sm];
    if (!link->data) {
        link->data = &dispatcher->rooms[sm];
        g_queue_push_tail_link(&dispatcher->hopefuls, link);
    }
}

static void learn_vacancies(Dispatcher *dispatcher, Cycle now)
{
    for (const Vacancy *vacancy; (vacancy = first_vacancy(dispatcher)) && vacancy->time <= now;) {
        Room *room = &dispatcher->rooms[vacancy->sm];
        room->blocks--;
        room->warps -= vacancy->freed.warps;
        room->registers -= vacancy->freed.registers;
        room->shared_bytes -= vacancy->freed.shared_bytes;
        hope_for(dispatcher, vacancy->sm);
        g_array_set_size(dispatcher->vacancies, dispatcher->vacancies->len - 1);
    }
}

static Launch *launch_to_serve(const Dispatcher *dispatcher, Cycle now)
{
    Launch *best = NULL;
    for (unsigned i = 0; i < dispatcher->waiting->len; i++) {
        Launch *launch = dispatcher->waiting->pdata[i];
        if (launch->dispatch_from <= now &&
            (!best || launch->request.priority < best->request.priority))
            best = launch;
    }
    return best;
}

/* A launch that finds the device empty starts at the first SM; any other, where the last stopped.
 */
static void turn_to(Dispatcher *dispatcher, const Launch *launch)
{
    unsigned count = dispatcher->config->sm_count;
    bool is_empty = true;
    for (unsigned sm = 0; sm < count; sm++) {
        dispatcher->links[sm] = (GList){0};
        is_empty &= dispatcher->rooms[sm].blocks == 0;
    }
    g_queue_init(&dispatcher->hopefuls);
    for (unsigned i = 0; i < count; i++)
        hope_for(dispatcher, (i + (is_empty ? 0 : dispatcher->next_sm)) % count);
    dispatcher->served = launch;
}

static bool fits(const Config *config, const Room *room, const Launch *launch)
{
    const Occupancy *need = &launch->occupancy;
    uint32_t per_warp = need->registers / need->warps;
    uint32_t usable = config->sm_registers / config->sm_subcores / per_warp * per_warp;
    return room->blocks == 0 ||
           (room->blocks < config->sm_blocks && room->warps + need->warps <= config->sm_warps &&
            room->registers + need->registers <= usable * config->sm_subcores &&
            room->shared_bytes + need->shared_bytes <= room->carveout);
}

static void admit(Dispatcher *dispatcher, unsigned sm, Launch *launch, Cycle now)
{
    Room *room = &dispatcher->rooms[sm];
    if (room->blocks++ == 0)
        room->carveout = launch->carveout;
    room->warps += launch->occupancy.warps;
    room->registers += launch->occupancy.registers;
    room->shared_bytes += launch->occupancy.shared_bytes;
    sm_admit(dispatcher->sms[sm], &launch->task, launch->blocks_started++, room->carveout, now);
    port_take(&dispatcher->port, now, ticks_of(dispatcher->config->dispatch_interval));
    dispatcher->next_sm = sm + 1;
    hope_for(dispatcher, sm);
    if (launch->blocks_started == launch->blocks) {
        g_ptr_array_remove(dispatcher->waiting, launch);
        dispatcher->served = NULL;
    }
}

static void dispatch_one(Dispatcher *dispatcher, Cycle now)
{
    port_take(&dispatcher->port, now, 0);
    learn_vacancies(dispatcher, now);
    Launch *launch = launch_to_serve(dispatcher, now);
    if (launch != dispatcher->served)
        turn_to(dispatcher, launch);
    for (GList *link; (link = g_queue_pop_head_link(&dispatcher->hopefuls));) {
        const Room *room = g_steal_pointer(&link->data);
        if (fits(dispatcher->config, room, launch)) {
            admit(dispatcher, (unsigned)(room - dispatcher->rooms), launch, now);
            return;
        }
    }
}

Cycle dispatcher_next(Dispatcher *dispatcher)
{
    Cycle free_at = port_free_at(&dispatcher->port), next = NEVER;
    for (unsigned i = 0; i < dispatcher->waiting->len; i++) {
        const Launch *launch = dispatcher->waiting->pdata[i];
        if (launch->dispatch_from > free_at)
            next = MIN(next, launch->dispatch_from);
    }
    const Launch *launch = launch_to_serve(dispatcher, free_at);
    if (!launch)
        return next;
    if (launch != dispatcher->served || dispatcher->hopefuls.length)
        return free_at;
    const Vacancy *vacancy = first_vacancy(dispatcher);
    return vacancy ? MIN(next, MAX(free_at, vacancy->time)) : next;
}

void dispatcher_run(Dispatcher *dispatcher, Cycle until)
{
    for (Cycle now; (now = dispatcher_next(dispatcher)) < until;)
        dispatch_one(dispatcher, now);
}
