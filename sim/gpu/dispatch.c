/* dispatch.c: what is in use on each SM, as far as the dispatcher knows. */
#include "sim/gpu/dispatch.h"

#include "sim/gpu/gpc.h"
#include "sim/memory/network/port.h"

typedef struct sm_usage {
    uint32_t blocks, warps, registers, shared_bytes; /* in use */
    uint32_t carveout;                               /* changes only while the SM is empty */
} SmUsage;

/* The resources of a block that has ended, and when the dispatcher learns of that. */
typedef struct release {
    Cycle time;
    uint32_t sm;
    Occupancy freed;
} Release;

struct dispatcher {
    const Config *config;
    Sm *const *sms;
    SmUsage *usages;
    GPtrArray *waiting; /* launches with blocks left, oldest first */
    GArray *releases;   /* the Releases that it has yet to learn of; latest first, if `sorted` */
    bool sorted;
    Port port;
    unsigned next_sm;
    GArray *gpcs;
    unsigned next_gpc;

    /* Only the SMs in this queue can have room for a block of `served`. */
    const GpuLaunch *served;
    GQueue candidates;
    GList *links; /* one for each SM; its data is set while it is in the queue */
};

Dispatcher *dispatcher_new(const Config *config, Sm *const *sms)
{
    Dispatcher *dispatcher = g_new(Dispatcher, 1);
    *dispatcher = (Dispatcher){
        .config = config,
        .sms = sms,
        .usages = g_new0(SmUsage, config->sm_count),
        .waiting = g_ptr_array_new(),
        .releases = g_array_new(false, false, sizeof(Release)),
        .gpcs = gpcs_of(config),
        .links = g_new0(GList, config->sm_count),
    };
    return dispatcher;
}

void dispatcher_free(Dispatcher *dispatcher)
{
    g_free(dispatcher->usages);
    g_ptr_array_unref(dispatcher->waiting);
    g_array_unref(dispatcher->releases);
    g_free(dispatcher->links);
    g_array_unref(dispatcher->gpcs);
    g_free(dispatcher);
}

void dispatcher_add(Dispatcher *dispatcher, GpuLaunch *launch)
{
    g_ptr_array_add(dispatcher->waiting, launch);
}

void dispatcher_note_end(Dispatcher *dispatcher, unsigned sm, const GpuLaunch *launch, Cycle time)
{
    Release release = {time + dispatcher->config->dispatch_latency, sm, launch->occupancy};
    g_array_append_val(dispatcher->releases, release);
    dispatcher->sorted = false;
}

static int latest_first(const void *left, const void *right)
{
    const Release *a = left, *b = right;
    if (a->time != b->time)
        return a->time > b->time ? -1 : 1;
    return (int)b->sm - (int)a->sm;
}

static const Release *first_release(Dispatcher *dispatcher)
{
    GArray *releases = dispatcher->releases;
    if (!dispatcher->sorted)
        g_array_sort(releases, latest_first);
    dispatcher->sorted = true;
    return releases->len ? &g_array_index(releases, Release, releases->len - 1) : NULL;
}

static void add_candidate(Dispatcher *dispatcher, unsigned sm)
{
    GList *link = &dispatcher->links[sm];
    if (!link->data) {
        link->data = &dispatcher->usages[sm];
        g_queue_push_tail_link(&dispatcher->candidates, link);
    }
}

static void apply_releases(Dispatcher *dispatcher, Cycle now)
{
    for (const Release *release; (release = first_release(dispatcher)) && release->time <= now;) {
        SmUsage *usage = &dispatcher->usages[release->sm];
        usage->blocks--;
        usage->warps -= release->freed.warps;
        usage->registers -= release->freed.registers;
        usage->shared_bytes -= release->freed.shared_bytes;
        add_candidate(dispatcher, release->sm);
        g_array_set_size(dispatcher->releases, dispatcher->releases->len - 1);
    }
}

static GpuLaunch *launch_to_serve(const Dispatcher *dispatcher, Cycle now)
{
    GpuLaunch *best = NULL;
    for (unsigned i = 0; i < dispatcher->waiting->len; i++) {
        GpuLaunch *launch = dispatcher->waiting->pdata[i];
        if (launch->dispatch_from <= now &&
            (!best || launch->request.priority < best->request.priority))
            best = launch;
    }
    return best;
}

/* Makes every SM a candidate for a new launch. The search starts at the first SM if the device is
 * empty, and otherwise where the last one stopped. */
static void start_serving(Dispatcher *dispatcher, const GpuLaunch *launch)
{
    unsigned count = dispatcher->config->sm_count;
    bool is_empty = true;
    for (unsigned sm = 0; sm < count; sm++) {
        dispatcher->links[sm] = (GList){0};
        is_empty &= dispatcher->usages[sm].blocks == 0;
    }
    g_queue_init(&dispatcher->candidates);
    if (is_empty)
        dispatcher->next_gpc = 0;
    for (unsigned i = 0; i < count; i++)
        add_candidate(dispatcher, (i + (is_empty ? 0 : dispatcher->next_sm)) % count);
    dispatcher->served = launch;
}

static bool fits(const Config *config, const SmUsage *usage, const GpuLaunch *launch)
{
    const Occupancy *need = &launch->occupancy;
    uint32_t per_warp = need->registers / need->warps;
    /* A warp's registers are all in one sub-core's file, so each file's remainder is lost. */
    uint32_t usable = config->sm_registers / config->sm_subcores / per_warp * per_warp;
    return usage->blocks == 0 ||
           (usage->blocks < MAX(config->sm_blocks, need->blocks_per_sm) &&
            usage->warps + need->warps <= config->sm_warps &&
            usage->registers + need->registers <= usable * config->sm_subcores &&
            usage->shared_bytes + need->shared_bytes <= usage->carveout);
}

static void admit_to(Dispatcher *dispatcher, unsigned sm, GpuLaunch *launch,
                     const ClusterPlace *cluster, Cycle now)
{
    SmUsage *usage = &dispatcher->usages[sm];
    if (usage->blocks++ == 0)
        usage->carveout = launch->carveout;
    usage->warps += launch->occupancy.warps;
    usage->registers += launch->occupancy.registers;
    usage->shared_bytes += launch->occupancy.shared_bytes;
    launch_note_block_start(launch, now, now - MIN(now, dispatcher->config->dispatch_latency));
    sm_admit(dispatcher->sms[sm], &launch->info, launch->blocks_started++, usage->carveout, cluster,
             now);
    port_take(&dispatcher->port, now, ticks_of(dispatcher->config->dispatch_interval));
    dispatcher->next_sm = sm + 1;
    add_candidate(dispatcher, sm);
    if (launch->blocks_started == launch->blocks) {
        g_ptr_array_remove(dispatcher->waiting, launch);
        dispatcher->served = NULL;
    }
}

static void admit(Dispatcher *dispatcher, unsigned sm, GpuLaunch *launch, Cycle now)
{
    admit_to(dispatcher, sm, launch, &(ClusterPlace){{(uint16_t)sm}}, now);
}

/* Picks the GPC's SMs with the fewest blocks, among those that have room for one more. Returns how
 * many the last of them has, or UINT32_MAX if there are too few. */
static uint32_t place_cluster(const Dispatcher *dispatcher, const Gpc *gpc, const GpuLaunch *launch,
                              ClusterPlace *cluster)
{
    uint32_t rank = 0;
    for (uint32_t blocks = 0; blocks < dispatcher->config->cluster_blocks_per_sm; blocks++) {
        for (uint32_t sm = gpc->first; sm < gpc->first + gpc->count; sm++) {
            const SmUsage *usage = &dispatcher->usages[sm];
            if (usage->blocks != blocks || !fits(dispatcher->config, usage, launch))
                continue;
            cluster->sms[rank++] = (uint16_t)sm;
            if (rank == launch->info.grid->cluster_blocks)
                return blocks;
        }
    }
    return UINT32_MAX;
}

/* Starts all the blocks of the next cluster at once, in the least busy GPC. If none has room, no SM
 * is a candidate until a block ends. */
static void dispatch_cluster(Dispatcher *dispatcher, GpuLaunch *launch, Cycle now)
{
    unsigned count = dispatcher->gpcs->len, first = dispatcher->next_gpc;
    uint32_t least = UINT32_MAX;
    ClusterPlace best = {0}, cluster = {0};
    for (unsigned i = first; i < first + count && least > 0; i++) {
        uint32_t blocks = place_cluster(
            dispatcher, &g_array_index(dispatcher->gpcs, Gpc, i % count), launch, &cluster);
        if (blocks < least) {
            least = blocks;
            best = cluster;
            dispatcher->next_gpc = (i + 1) % count;
        }
    }
    for (GList *link; (link = g_queue_pop_head_link(&dispatcher->candidates));)
        link->data = NULL;
    for (uint32_t rank = 0; least != UINT32_MAX && rank < launch->info.grid->cluster_blocks; rank++)
        admit_to(dispatcher, best.sms[rank], launch, &best, now);
}

static void dispatch_one(Dispatcher *dispatcher, Cycle now)
{
    port_take(&dispatcher->port, now, 0);
    apply_releases(dispatcher, now);
    GpuLaunch *launch = launch_to_serve(dispatcher, now);
    if (launch != dispatcher->served)
        start_serving(dispatcher, launch);
    if (launch->request.cluster.x) {
        dispatch_cluster(dispatcher, launch, now);
        return;
    }
    for (GList *link; (link = g_queue_pop_head_link(&dispatcher->candidates));) {
        const SmUsage *usage = g_steal_pointer(&link->data);
        if (fits(dispatcher->config, usage, launch)) {
            admit(dispatcher, (unsigned)(usage - dispatcher->usages), launch, now);
            return;
        }
    }
}

Cycle dispatcher_next(Dispatcher *dispatcher)
{
    Cycle free_at = port_free_at(&dispatcher->port), next = NEVER;
    for (unsigned i = 0; i < dispatcher->waiting->len; i++) {
        const GpuLaunch *launch = dispatcher->waiting->pdata[i];
        if (launch->dispatch_from > free_at)
            next = MIN(next, launch->dispatch_from);
    }
    const GpuLaunch *launch = launch_to_serve(dispatcher, free_at);
    if (!launch)
        return next;
    if (launch != dispatcher->served || dispatcher->candidates.length)
        return free_at;
    const Release *release = first_release(dispatcher);
    return release ? MIN(next, MAX(free_at, release->time)) : next;
}

void dispatcher_run(Dispatcher *dispatcher, Cycle until)
{
    for (Cycle now; (now = dispatcher_next(dispatcher)) < until;)
        dispatch_one(dispatcher, now);
}
