/* l1.c: lookups, the miss queue, address translation, and replies. */
#include "sim/memory/cache/l1.h"

#include "sim/exec/address_space.h"

#include <assert.h>

static_assert(PHYSICAL_END / LINE_BYTES - 1 <= UINT32_MAX, "Request.line holds any physical line");
static_assert(ROUTE_L1 == 0 && ROUTE_CONSTANT == 1, "these two index L1.caches");

void l1_init(L1 *l1, const Interconnect *interconnect, unsigned sm, const Replacement *policy,
             const Replacement *constant_policy, SmSample *sample, Cycle *event_time)
{
    const Config *config = interconnect->config;
    *l1 = (L1){
        .interconnect = interconnect,
        .replies = switch_mailbox(interconnect->to_sms, sm),
        .sender.id = (uint16_t)sm,
        .out_ticks = ticks_of(SECTOR_BYTES / config->sm_send_bytes),
        .in_ticks = ticks_of(SECTOR_BYTES / config->sm_receive_bytes),
        .credits = {config->l1_writes, config->l1_reads},
        .queue = fifo_of(interconnect->slab, sizeof(Request)),
        .tlbs = {tlb_of(config->tlb1_entries), tlb_of(config->tlb2_entries)},
        .sample = sample,
    };
    l1->replies->event_time = event_time;
    cache_init(&l1->caches[ROUTE_L1], interconnect->slab, config->l1_kib * 1024, config->l1_ways,
               policy, sizeof(uint32_t));
    cache_init(&l1->caches[ROUTE_CONSTANT], interconnect->slab, config->constant_kib * 1024,
               CONSTANT_WAYS, constant_policy, sizeof(uint32_t));
}

void l1_clear(L1 *l1)
{
    cache_clear(&l1->caches[ROUTE_L1]);
    cache_clear(&l1->caches[ROUTE_CONSTANT]);
    fifo_clear(&l1->queue);
    l1_flush_tlbs(l1);
}

void l1_flush_tlbs(L1 *l1)
{
    tlb_empty(&l1->tlbs[0]);
    tlb_empty(&l1->tlbs[1]);
    l1->last_page = 0;
}

void l1_reset(L1 *l1, uint32_t shared_bytes)
{
    const Config *config = l1->interconnect->config;
    cache_empty(&l1->caches[ROUTE_L1], config->l1_kib * 1024 - shared_bytes);
    cache_empty(&l1->caches[ROUTE_CONSTANT], config->constant_kib * 1024);
}

/* Sorts the replies, and prefetches on the host. All the tags are prefetched if the last phases had
 * enough lookups to repay that. */
void l1_begin(L1 *l1, unsigned worker)
{
    enum { WORTH_A_MISS = 24 * HOST_LINE };
    const Cache *cache = &l1->caches[ROUTE_L1];
    size_t tags = (size_t)cache->sets * cache->ways * sizeof(CacheLine);
    switch_prefetch(l1->interconnect->to_sms, l1->replies);
    fifo_prefetch(&l1->queue);
    host_prefetch(l1->tlbs[0].entries, l1->tlbs[0].entries ? 2 * HOST_LINE : 0);
    if (l1->lookups * WORTH_A_MISS > tags)
        host_prefetch(cache->lines, tags);
    pool_prefetch(&cache->mshrs, l1->lookups / 2);
    l1->lookups /= 2;
    l1->worker = worker;
    switch_sort(l1->interconnect->to_sms, worker, l1->replies);
    const RequestList *replies = &l1->replies->queue;
    for (uint32_t i = l1->replies->head; i < replies->count; i++)
        if (replies->items[i].route == ROUTE_L1)
            cache_prefetch_mshr(cache, replies->items[i].tag);
}

static CounterSink sink_of(L1 *l1, const Request *request)
{
    return origin_sink(request->origin, l1->worker, &l1->sample->counts);
}

/* Looks the request's page up in the SM's two TLBs, and returns the cycles that this adds. A page
 * that neither has is left to the MMU. */
static uint32_t translate(L1 *l1, Request *request)
{
    uint32_t page = page_of(&l1->interconnect->map, request->line);
    CounterSink sink = sink_of(l1, request);
    if (page + 1 == l1->last_page || tlb_find(&l1->tlbs[0], page)) {
        l1->last_page = page + 1;
        count_event(sink, COUNT_TLB1_HITS, 1);
        return 0;
    }
    count_event(sink, COUNT_TLB1_MISSES, 1);
    if (tlb_find(&l1->tlbs[1], page)) {
        count_event(sink, COUNT_TLB2_HITS, 1);
        tlb_add(&l1->tlbs[0], page);
        l1->last_page = page + 1;
    } else {
        count_event(sink, COUNT_TLB2_MISSES, 1);
        request->translation = TRANSLATED_BY_MMU;
    }
    return l1->interconnect->config->tlb1_miss;
}

static void fill_tlbs(L1 *l1, const Request *reply)
{
    uint32_t page = page_of(&l1->interconnect->map, reply->line);
    tlb_add(&l1->tlbs[0], page);
    tlb_add(&l1->tlbs[1], page);
    l1->last_page = page + 1;
    count_event(sink_of(l1, reply),
                reply->translation == TRANSLATED_BY_WALK ? COUNT_TLB3_MISSES : COUNT_TLB3_HITS, 1);
}

/* Takes a credit and a time at the port for a request. Its `time` becomes that of its arrival. */
static void schedule(L1 *l1, Request *request, Cycle ready)
{
    const Interconnect *interconnect = l1->interconnect;
    unsigned data = request->kind == REQUEST_READ ? 0 : sector_count(request->sectors);
    unsigned flits = MAX(data, 1) + request->partial; /* a partial write also sends a byte mask */
    Cycle start = port_take(&l1->out, ready, flits * l1->out_ticks);
    l1->credits[reply_has_data(request)]--;
    request->sm = l1->sender.id;
    request->sequence = l1->sender.sent++;
    request->left_l1 = (uint32_t)start;
    origin_shard(request->origin, l1->worker)->send_ticks += flits * l1->out_ticks;
    if (interconnect->translates && request->route != ROUTE_CODE)
        start += translate(l1, request);
    request->time = start + (request->translation ? 1 : interconnect->config->crossbar_latency);
}

static void transmit(L1 *l1, const Request *request)
{
    const Interconnect *interconnect = l1->interconnect;
    unsigned mailbox = request->translation
                           ? mmu_mailbox(interconnect->config)
                           : slice_mailbox_for(interconnect, request->sm, request->line);
    switch_send(interconnect->to_memory, l1->worker, mailbox,
                &(Sender){l1->sender.id, request->sequence}, request->time, request);
}

/* `left_l1` has only the low 32 bits of its cycle; the arrival time, just after it, gives the rest.
 */
static Cycle next_departure(const L1 *l1)
{
    if (!l1->scheduled)
        return NEVER;
    const Request *first = fifo_at(&l1->queue, 0);
    return first->time - ((uint32_t)first->time - first->left_l1);
}

static void depart_before(L1 *l1, Cycle time)
{
    for (; next_departure(l1) < time; l1->scheduled--, l1->departures++)
        transmit(l1, fifo_pop(&l1->queue));
}

Cycle l1_end(L1 *l1, Cycle until)
{
    depart_before(l1, until);
    return next_departure(l1);
}

static uint16_t *last_partial_write(L1 *l1, uint32_t line)
{
    return &l1->last_partial_writes[hash_place(line, PARTIAL_WRITE_SLOTS)];
}

/* A request that has a credit and cannot be coalesced with is handed to the interconnect at once,
 * with the time of its arrival, and never enters the queue. */
void l1_send(L1 *l1, const Request *request)
{
    origin_shard(request->origin, l1->worker)->in_flight++;
    bool can_leave = l1->scheduled == l1->queue.count && l1->credits[reply_has_data(request)];
    if (can_leave && !request->partial) {
        Request sent = *request;
        schedule(l1, &sent, sent.time);
        transmit(l1, &sent);
        return;
    }
    if (request->partial)
        *last_partial_write(l1, request->line) = (uint16_t)(l1->departures + l1->queue.count);
    Request *queued = fifo_push(&l1->queue);
    *queued = *request;
    if (can_leave) {
        schedule(l1, queued, queued->time);
        l1->scheduled++;
    }
}

L1Lookup l1_read(L1 *l1, const Request *request)
{
    Cache *cache = &l1->caches[request->route];
    CacheLine victim;
    CacheLine *entry =
        cache_access(cache, request->line, request->line, request->streaming, &victim);
    Sectors missing = request->sectors & ~entry->valid;
    l1->lookups += request->route == ROUTE_L1;
    if (missing) {
        Request fetch = *request;
        fetch.sectors = request->route == ROUTE_CONSTANT ? ALL_SECTORS & ~entry->valid : missing;
        fetch.tag = cache_start_miss(cache, entry, fetch.sectors);
        l1_send(l1, &fetch);
    }
    Sectors awaited = request->sectors & cache_pending(cache, entry);
    if (awaited)
        *(uint32_t *)cache_add_target(cache, entry, awaited) = request->tag;
    return (L1Lookup){request->sectors & ~missing, awaited != 0};
}

/* Merges a partial write into the latest one to the same line, if they share a sector, belong to
 * one launch, and that one has not left yet. Returns whether it did. */
static bool coalesce_write(L1 *l1, const Request *write)
{
    uint16_t place = (uint16_t)(*last_partial_write(l1, write->line) - l1->departures);
    if (place >= l1->queue.count ||
        l1->queue.count - place > l1->interconnect->config->l1_write_window)
        return false;
    Request *earlier = fifo_at(&l1->queue, place);
    bool is_scheduled = place < l1->scheduled;
    if (earlier->line != write->line || !earlier->partial || !(earlier->sectors & write->sectors) ||
        earlier->origin.counters != write->origin.counters ||
        (is_scheduled && (int32_t)(earlier->left_l1 - (uint32_t)write->time) < 0))
        return false;
    unsigned shared_words = sector_count(earlier->sectors & write->sectors) * SECTOR_WORDS;
    if (is_scheduled)
        port_take(&l1->out, 0, sector_count(write->sectors & ~earlier->sectors) * l1->out_ticks);
    earlier->sectors |= write->sectors;
    /* Words are only counted, so this assumes that the two write different ones. */
    earlier->gaps = (uint16_t)(MAX(earlier->gaps + write->gaps + 0u, shared_words) - shared_words);
    return true;
}

bool l1_write(L1 *l1, const Request *request, bool keeps)
{
    if (keeps) {
        CacheLine victim;
        cache_access(&l1->caches[ROUTE_L1], request->line, request->line, request->streaming,
                     &victim)
            ->valid |= request->sectors;
        l1->lookups++;
    }
    if (request->partial && coalesce_write(l1, request))
        return false;
    l1_send(l1, request);
    return true;
}

Cycle l1_room_at(const L1 *l1)
{
    uint32_t places = l1->interconnect->config->l1_miss_queue;
    if (l1->queue.count - l1->scheduled >= places)
        return NEVER;
    Ticks queued = places * l1->out_ticks;
    return l1->out.free_at > queued ? (l1->out.free_at - queued) / TICKS_PER_CYCLE : 0;
}

static void count_latency(L1 *l1, const Request *reply, Cycle now)
{
    const Config *config = l1->interconnect->config;
    bool has_data = reply_has_data(reply);
    Latency *latency = has_data ? &l1->sample->loads : &l1->sample->stores;
    latency->requests++;
    latency->cycles[STAGE_L1] +=
        reply->left_l1 - reply->issued + (has_data ? config->l1_latency : 0);
    latency->cycles[STAGE_REQUEST] += reply->travel;
    uint32_t beyond = (uint32_t)reply->time - reply->left_l1 - reply->travel;
    uint32_t crossbar = MIN(beyond, config->crossbar_latency);
    uint32_t slice = MIN(beyond - crossbar, config->l2_latency + reply->l2_queue);
    latency->cycles[STAGE_L2] += slice;
    latency->cycles[STAGE_MEMORY] += beyond - crossbar - slice;
    latency->cycles[STAGE_REPLY] += crossbar + now - reply->time;
}

/* Host traffic is counted on its reply, when the link has carried it, and not when it was queued.
 */
static void count_host_traffic(L1 *l1, const Request *reply)
{
    unsigned bytes = sector_count(reply->sectors) * SECTOR_BYTES;
    if (reply_has_data(reply))
        count_event(sink_of(l1, reply), COUNT_HOST_READ_BYTES, bytes);
    if (reply->kind != REQUEST_READ)
        count_event(sink_of(l1, reply), COUNT_HOST_WRITE_BYTES, bytes);
}

void l1_take_reply(L1 *l1, Cycle now)
{
    const Request *reply = mailbox_take(l1->replies);
    bool has_data = reply_has_data(reply);
    INVARIANT(reply->time <= now && reply->sm == l1->sender.id,
              "SM %u took a reply early, or another SM's", l1->sender.id);
    CounterShard *shard = origin_shard(reply->origin, l1->worker);
    if (has_data) {
        Ticks duration = sector_count(reply->sectors) * l1->in_ticks;
        port_take(&l1->in, now, duration);
        shard->receive_ticks += duration;
    } else {
        shard->usage[reply->origin.op].write_cycles += (uint32_t)now - reply->issued;
    }
    shard->credit_cycles[has_data] += (uint32_t)now - reply->left_l1;
    shard_finish_request(shard, now);
    l1->reply_level = reply->from_dram ? LEVEL_DRAM : LEVEL_L2;
    if (reply->line >= PHYSICAL_HOST / LINE_BYTES) {
        l1->reply_level = LEVEL_HOST;
        count_host_traffic(l1, reply);
    }
    if (reply->translation)
        fill_tlbs(l1, reply);

    l1->credits[has_data]++;
    for (; l1->scheduled < l1->queue.count; l1->scheduled++) {
        Request *next = fifo_at(&l1->queue, l1->scheduled);
        if (!l1->credits[reply_has_data(next)])
            break;
        schedule(l1, next, MAX(now, next->time));
    }

    if (reply->route == ROUTE_CODE)
        return;
    count_latency(l1, reply, now);
    if (reply->route == ROUTE_DIRECT) {
        l1->done(l1->user, has_data, has_data ? reply->tag : reply->slot, now);
        return;
    }
    Cache *cache = &l1->caches[reply->route];
    uint32_t targets = cache_fill(cache, reply->tag, reply->sectors);
    for (const uint32_t *tag; (tag = cache_next_target(cache, &targets));)
        l1->done(l1->user, true, *tag, now);
}
