/* partition.c: making a partition, and the order of its events. */
#include "sim/memory/cache/l2_slice.h"

static uint32_t slice_bytes(const Config *config)
{
    return (uint32_t)((uint64_t)config->l2_kib * 1024 / config->l2_slices);
}

static size_t partition_bytes(unsigned slices)
{
    return sizeof(Partition) + slices * sizeof(Slice);
}

Partition *partition_new(const Fabric *fabric, unsigned channel, Cycle *alarm)
{
    const Config *config = fabric->config;
    unsigned count = fabric->map.slices_per_channel;
    Partition *partition = slab_take(fabric->slab, partition_bytes(count));
    *partition = (Partition){
        .fabric = fabric,
        .config = config,
        .request_ticks = ticks_of(config->l2_request_cycles),
        .sector_ticks = ticks_of(SECTOR_BYTES / config->l2_bytes),
        .write_ticks = ticks_of(config->l2_write_cycles),
        .partial_ticks = ticks_of(config->l2_partial_cycles),
        .atomic_ticks = ticks_of(config->l2_atomic_cycles),
        .float_atomic_ticks = ticks_of(config->l2_float_atomic_cycles),
        .dirty_ways = (config->l2_ways * config->l2_dirty_pct + 50) / 100,
        .gap_ways = (config->l2_ways * config->l2_gaps_pct + 50) / 100,
        .link_ticks = ticks_of(SECTOR_BYTES / config->l2_link_bytes),
        .dram = dram_new(config, fabric->slab, channel),
        .arriving = fifo_of(fabric->slab, sizeof(DramData)),
        .slice_count = count,
    };
    for (unsigned i = 0; i < count; i++) {
        Slice *slice = &partition->slices[i];
        slice->id = channel * count + i;
        slice->sender.id = (uint16_t)(config->sm_count + slice->id);
        slice->requests = post_mailbox(fabric->to_memory, request_mailbox(slice->id));
        slice->fills = post_mailbox(fabric->to_memory, fill_mailbox(slice->id));
        slice->requests->alarm = slice->fills->alarm = alarm;
        cache_init(&slice->cache, fabric->slab, slice_bytes(config), config->l2_ways,
                   replacement_named(config->l2_policy), sizeof(Request));
    }
    return partition;
}

void partition_free(Partition *partition)
{
    for (unsigned i = 0; i < partition->slice_count; i++)
        cache_clear(&partition->slices[i].cache);
    fifo_clear(&partition->arriving);
    dram_free(partition->dram);
    slab_give_back(partition->fabric->slab, partition, partition_bytes(partition->slice_count));
}

static Cycle next_service(const Partition *partition, const Slice *slice)
{
    Cycle arrival = mailbox_next(slice->requests);
    if (arrival == NEVER || !dram_has_room(partition->dram))
        return NEVER;
    return MAX(MAX(arrival, partition->now), port_free_at(&slice->service));
}

static Cycle next_data(const Partition *partition)
{
    const Fifo *arriving = &partition->arriving;
    return arriving->count ? ((const DramData *)fifo_at(arriving, 0))->time : NEVER;
}

static Cycle next_event(const Partition *partition)
{
    Cycle data_at = next_data(partition), decision_at = dram_next_decision(partition->dram);
    Cycle next = MIN(data_at, decision_at);
    for (const Slice *slice = partition->slices; slice < partition->slices + partition->slice_count;
         slice++) {
        Cycle fill_at = mailbox_next(slice->fills), service_at = next_service(partition, slice);
        next = MIN(next, MIN(fill_at, service_at));
    }
    return next;
}

/* Runs what is due, and returns when more will be. */
static Cycle run_cycle(Partition *partition, Cycle now)
{
    Slice *first = partition->slices, *end = first + partition->slice_count;
    partition->now = now;
    while (next_data(partition) <= now) {
        const DramData *data = fifo_pop(&partition->arriving);
        slice_fill(partition, &first[data->slice - first->id], data->miss, data->sectors);
    }
    for (Slice *slice = first; slice < end; slice++) {
        while (mailbox_next(slice->fills) <= now) {
            const Request *copy = mailbox_take(slice->fills);
            slice_fill(partition, slice, copy->tag, copy->sectors);
        }
        while (next_service(partition, slice) <= now)
            slice_serve(partition, slice);
    }
    for (DramData data; dram_next_decision(partition->dram) <= now;)
        if (dram_decide(partition->dram, partition->worker, &data))
            *(DramData *)fifo_push(&partition->arriving) = data;
    return next_event(partition);
}

static void prefetch_mail(const Partition *partition, Slice *slice, Cycle until)
{
    enum { MORE_THAN_LAST_TIME = 24 };
    const Bin *requests = &slice->requests->queue, *fills = &slice->fills->queue;
    uint32_t end =
        MIN(requests->count, slice->requests->head + slice->served + MORE_THAN_LAST_TIME);
    slice->served = 0;
    for (uint32_t i = slice->requests->head; i < end && requests->items[i].time < until; i++) {
        Home home = home_of(&partition->fabric->map, requests->items[i].line);
        cache_prefetch_set(&slice->cache, set_key(partition, slice, home));
    }
    for (uint32_t i = slice->fills->head; i < fills->count && fills->items[i].time < until; i++)
        cache_prefetch_miss(&slice->cache, fills->items[i].tag);
}

/* Sorts the mail, and has the host fetch what the events before `until` will need. */
static void begin_phase(Partition *partition, Cycle until)
{
    Post *post = partition->fabric->to_memory;
    Slice *first = partition->slices, *end = first + partition->slice_count;
    for (const Slice *slice = first; slice < end; slice++) {
        post_prefetch(post, slice->requests);
        post_prefetch(post, slice->fills);
    }
    fifo_prefetch(&partition->arriving);
    dram_prefetch(partition->dram);
    for (Slice *slice = first; slice < end; slice++) {
        post_sort(post, partition->worker, slice->requests);
        post_sort(post, partition->worker, slice->fills);
        prefetch_mail(partition, slice, until);
    }
    for (uint32_t i = 0; i < partition->arriving.count; i++) {
        const DramData *data = fifo_at(&partition->arriving, i);
        if (data->time >= until)
            break;
        cache_prefetch_miss(&first[data->slice - first->id].cache, data->miss);
    }
}

Cycle partition_run(Partition *partition, unsigned worker, Cycle until)
{
    host_prefetch(partition, partition_bytes(1));
    partition->worker = worker;
    begin_phase(partition, until);
    Cycle next = next_event(partition);
    while (next < until)
        next = run_cycle(partition, next);
    return next;
}

void partition_preload(Partition *partition, uint32_t line, Home home)
{
    Slice *slice = &partition->slices[home.slice - partition->slices[0].id];
    CacheLine victim;
    CacheLine *entry =
        cache_use(&slice->cache, set_key(partition, slice, home), line, false, &victim);
    entry->valid = ALL_SECTORS;
    entry->gaps = 0;
}

void partition_flush(Partition *partition)
{
    for (unsigned i = 0; i < partition->slice_count; i++)
        cache_empty(&partition->slices[i].cache, slice_bytes(partition->config));
}

const ChannelSample *partition_sample(Partition *partition, Cycle now, const Counts **slices)
{
    for (unsigned i = 0; i < partition->slice_count; i++)
        slices[i] = partition->slices[i].counted ? &partition->slices[i].counts : NULL;
    const ChannelSample *channel = dram_sample(partition->dram, now);
    partition->channel_counted = channel != NULL;
    return channel;
}

void partition_start_sample(Partition *partition)
{
    for (Slice *slice = partition->slices; slice < partition->slices + partition->slice_count;
         slice++) {
        if (slice->counted)
            slice->counts = (Counts){0};
        slice->counted = false;
    }
    if (partition->channel_counted)
        dram_start_sample(partition->dram);
}
