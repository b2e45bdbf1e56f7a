/* l1.c: look up, queue what misses, and hand out what comes back. */
#include "sim/memory/cache/l1.h"

#include "sim/exec/address_space.h"

void l1_init(L1 *l1, const Fabric *fabric, unsigned sm, SmSample *sample, Cycle *alarm)
{
    const Config *config = fabric->config;
    *l1 = (L1){
        .fabric = fabric,
        .answers = post_mailbox(fabric->to_sms, sm),
        .sender.id = (uint16_t)sm,
        .out_ticks = ticks_of(SECTOR_BYTES / config->sm_send_bytes),
        .in_ticks = ticks_of(SECTOR_BYTES / config->sm_receive_bytes),
        .credits = {config->l1_writes, config->l1_reads},
        .queue = fifo_of(fabric->slab, sizeof(Request)),
        .tlbs = {tlb_of(config->tlb1_entries), tlb_of(config->tlb2_entries)},
        .sample = sample,
    };
    l1->answers->alarm = alarm;
    cache_init(&l1->caches[ROUTE_L1], fabric->slab, config->l1_kib * 1024, config->l1_ways,
               replacement_named(config->l1_policy), sizeof(uint32_t));
    cache_init(&l1->caches[ROUTE_CONSTANT], fabric->slab, config->constant_kib * 1024,
               CONSTANT_WAYS, &replacement_lru, sizeof(uint32_t));
}

void l1_clear(L1 *l1)
{
    cache_clear(&l1->caches[ROUTE_L1]);
    cache_clear(&l1->caches[ROUTE_CONSTANT]);
    fifo_clear(&l1->queue);
    l1_forget_pages(l1);
}

void l1_forget_pages(L1 *l1)
{
    tlb_empty(&l1->tlbs[0]);
    tlb_empty(&l1->tlbs[1]);
    l1->last_page = 0;
}

void l1_reset(L1 *l1, uint32_t shared_bytes)
{
    const Config *config = l1->fabric->config;
    cache_empty(&l1->caches[ROUTE_L1], config->l1_kib * 1024 - shared_bytes);
    cache_empty(&l1->caches[ROUTE_CONSTANT], config->constant_kib * 1024);
}

/* Whole arrays are fetched at once, if the last phase suggests that enough of them will be used. */
void l1_begin(L1 *l1, unsigned worker)
{
    enum { WORTH_A_MISS = 24 * HOST_LINE };
    const Cache *cache = &l1->caches[ROUTE_L1];
    size_t tags = (size_t)cache->sets * cache->ways * sizeof(CacheLine);
    post_prefetch(l1->fabric->to_sms, l1->answers);
    fifo_prefetch(&l1->queue);
    host_prefetch(l1->tlbs[0].entries, l1->tlbs[0].entries ? 2 * HOST_LINE : 0);
    if (l1->lookups * WORTH_A_MISS > tags)
        host_prefetch(cache->lines, tags);
    pool_prefetch(&cache->waiters, l1->lookups / 2);
    l1->lookups /= 2;
    l1->worker = worker;
    post_sort(l1->fabric->to_sms, worker, l1->answers);
    const Bin *answers = &l1->answers->queue;
    for (uint32_t i = l1->answers->head; i < answers->count; i++)
        if (answers->items[i].route == ROUTE_L1)
            cache_prefetch_miss(cache, answers->items[i].tag);
}

static Account account_of(L1 *l1, const Request *request)
{
    return site_account(request->site, l1->worker, &l1->sample->counts);
}

/* Returns the cycles that it takes. A page that neither TLB has is left to the MMU. */
static uint32_t translate(L1 *l1, Request *request)
{
    uint32_t page = page_of(&l1->fabric->map, request->line);
    Account account = account_of(l1, request);
    if (page + 1 == l1->last_page || tlb_find(&l1->tlbs[0], page)) {
        l1->last_page = page + 1;
        charge(account, COUNT_TLB1_HITS, 1);
        return 0;
    }
    charge(account, COUNT_TLB1_MISSES, 1);
    if (tlb_find(&l1->tlbs[1], page)) {
        charge(account, COUNT_TLB2_HITS, 1);
        tlb_add(&l1->tlbs[0], page);
        l1->last_page = page + 1;
    } else {
        charge(account, COUNT_TLB2_MISSES, 1);
        request->translation = TRANSLATED_BY_MMU;
    }
    return l1->fabric->config->tlb1_miss;
}

static void learn_page(L1 *l1, const Request *answer)
{
    uint32_t page = page_of(&l1->fabric->map, answer->line);
    tlb_add(&l1->tlbs[0], page);
    tlb_add(&l1->tlbs[1], page);
    l1->last_page = page + 1;
    charge(account_of(l1, answer),
           answer->translation == TRANSLATED_BY_WALK ? COUNT_TLB3_MISSES : COUNT_TLB3_HITS, 1);
}

/* Gives a request its credit and its turn at the port. Its time becomes that of its arrival. */
static void schedule(L1 *l1, Request *request, Cycle ready)
{
    const Fabric *fabric = l1->fabric;
    unsigned data = request->kind == REQUEST_READ ? 0 : sector_count(request->sectors);
    unsigned flits = MAX(data, 1) + request->partial; /* which needs its byte mask */
    Cycle start = port_take(&l1->out, ready, flits * l1->out_ticks);
    l1->credits[answer_has_data(request)]--;
    request->sm = l1->sender.id;
    request->sequence = l1->sender.sent++;
    request->left_l1 = request->served = (uint32_t)start;
    if (fabric->translates && request->route != ROUTE_CODE)
        start += translate(l1, request);
    request->time = start + (request->translation ? 1 : fabric->config->crossbar_latency);
}

static void transmit(L1 *l1, const Request *request)
{
    const Fabric *fabric = l1->fabric;
    unsigned mailbox = request->translation ? mmu_mailbox(fabric->config)
                                            : slice_mailbox_for(fabric, request->sm, request->line);
    post_send(fabric->to_memory, l1->worker, mailbox, &(Sender){l1->sender.id, request->sequence},
              request->time, request);
}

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

static uint16_t *write_hint(L1 *l1, uint32_t line)
{
    return &l1->write_hints[hash_place(line, WRITE_HINTS)];
}

/* What nothing can join is sent at once, however much later it leaves. */
void l1_send(L1 *l1, const Request *request)
{
    site_page(request->site, l1->worker)->in_flight++;
    bool has_turn = l1->scheduled == l1->queue.count && l1->credits[answer_has_data(request)];
    if (has_turn && !request->partial) {
        Request sent = *request;
        schedule(l1, &sent, sent.time);
        transmit(l1, &sent);
        return;
    }
    if (request->partial)
        *write_hint(l1, request->line) = (uint16_t)(l1->departures + l1->queue.count);
    Request *queued = fifo_push(&l1->queue);
    *queued = *request;
    if (has_turn) {
        schedule(l1, queued, queued->time);
        l1->scheduled++;
    }
}

Lookup l1_read(L1 *l1, const Request *request)
{
    Cache *cache = &l1->caches[request->route];
    CacheLine victim;
    CacheLine *entry = cache_use(cache, request->line, request->line, request->streaming, &victim);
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
        *(uint32_t *)cache_wait(cache, entry, awaited) = request->tag;
    return (Lookup){request->sectors & ~missing, awaited != 0};
}

static bool join(L1 *l1, const Request *write)
{
    uint16_t place = (uint16_t)(*write_hint(l1, write->line) - l1->departures);
    if (place >= l1->queue.count || l1->queue.count - place > l1->fabric->config->l1_write_window)
        return false;
    Request *earlier = fifo_at(&l1->queue, place);
    bool is_scheduled = place < l1->scheduled;
    if (earlier->line != write->line || !earlier->partial || !(earlier->sectors & write->sectors) ||
        earlier->site.ledger != write->site.ledger ||
        (is_scheduled && (int32_t)(earlier->left_l1 - (uint32_t)write->time) < 0))
        return false;
    unsigned shared_words = sector_count(earlier->sectors & write->sectors) * SECTOR_WORDS;
    if (is_scheduled)
        port_take(&l1->out, 0, sector_count(write->sectors & ~earlier->sectors) * l1->out_ticks);
    earlier->sectors |= write->sectors;
    earlier->gaps = (uint16_t)(MAX(earlier->gaps + write->gaps + 0u, shared_words) - shared_words);
    return true;
}

bool l1_write(L1 *l1, const Request *request, bool keeps)
{
    if (keeps) {
        CacheLine victim;
        cache_use(&l1->caches[ROUTE_L1], request->line, request->line, request->streaming, &victim)
            ->valid |= request->sectors;
        l1->lookups++;
    }
    if (request->partial && join(l1, request))
        return false;
    l1_send(l1, request);
    return true;
}

Cycle l1_room_at(const L1 *l1)
{
    uint32_t places = l1->fabric->config->l1_miss_queue;
    if (l1->queue.count - l1->scheduled >= places)
        return NEVER;
    Ticks queued = places * l1->out_ticks;
    return l1->out.free_at > queued ? (l1->out.free_at - queued) / TICKS_PER_CYCLE : 0;
}

static void count_latency(L1 *l1, const Request *answer, Cycle now)
{
    const Config *config = l1->fabric->config;
    bool has_data = answer_has_data(answer);
    Latency *latency = has_data ? &l1->sample->loads : &l1->sample->stores;
    latency->requests++;
    latency->cycles[STAGE_L1] +=
        answer->left_l1 - answer->issued + (has_data ? config->l1_latency : 0);
    latency->cycles[STAGE_REQUEST] += answer->served - answer->left_l1;
    uint32_t beyond = (uint32_t)answer->time - answer->served;
    uint32_t crossbar = MIN(beyond, config->crossbar_latency);
    uint32_t slice = MIN(beyond - crossbar, config->l2_latency);
    latency->cycles[STAGE_L2] += slice;
    latency->cycles[STAGE_MEMORY] += beyond - crossbar - slice;
    latency->cycles[STAGE_REPLY] += crossbar + now - answer->time;
}

/* Counted here, when the link has carried it, rather than when it joined the link's queue. */
static void count_host_traffic(L1 *l1, const Request *answer)
{
    unsigned bytes = sector_count(answer->sectors) * SECTOR_BYTES;
    if (answer_has_data(answer))
        charge(account_of(l1, answer), COUNT_HOST_READ_BYTES, bytes);
    if (answer->kind != REQUEST_READ)
        charge(account_of(l1, answer), COUNT_HOST_WRITE_BYTES, bytes);
}

void l1_take_answer(L1 *l1, Cycle now)
{
    const Request *answer = mailbox_take(l1->answers);
    bool has_data = answer_has_data(answer);
    if (has_data)
        port_take(&l1->in, now, sector_count(answer->sectors) * l1->in_ticks);
    ledger_finish_request(site_page(answer->site, l1->worker), now);
    if (answer->line >= PHYSICAL_HOST / LINE_BYTES)
        count_host_traffic(l1, answer);
    if (answer->translation)
        learn_page(l1, answer);

    l1->credits[has_data]++;
    for (; l1->scheduled < l1->queue.count; l1->scheduled++) {
        Request *next = fifo_at(&l1->queue, l1->scheduled);
        if (!l1->credits[answer_has_data(next)])
            break;
        schedule(l1, next, MAX(now, next->time));
    }

    if (answer->route == ROUTE_CODE)
        return;
    count_latency(l1, answer, now);
    if (answer->route == ROUTE_DIRECT) {
        l1->done(l1->user, has_data, has_data ? answer->tag : answer->slot, now);
        return;
    }
    Cache *cache = &l1->caches[answer->route];
    uint32_t waiters = cache_fill(cache, answer->tag, answer->sectors);
    for (const uint32_t *tag; (tag = cache_next_waiter(cache, &waiters));)
        l1->done(l1->user, true, *tag, now);
}
