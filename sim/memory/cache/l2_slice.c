/* l2_slice.c: what an L2 slice does with each kind of request. */
#include "sim/memory/cache/l2_slice.h"

#include "sim/exec/address_space.h"

/* Sends a request to the slice's twin in the other partition, with `sectors` sectors of data. */
static Request *send_across(SliceGroup *group, L2Slice *slice, unsigned mailbox,
                            const Request *request, unsigned sectors)
{
    Cycle start = port_take(&slice->link, group->now, sectors * group->link_ticks);
    Request *sent = switch_send(group->interconnect->to_memory, group->worker, mailbox,
                                &slice->sender, start + group->config->l2_link_latency, request);
    sent->forwarded = true;
    return sent;
}

static void reply(SliceGroup *group, L2Slice *slice, const Request *request, bool from_dram)
{
    const Config *config = group->config;
    if (request->forwarded && request->kind == REQUEST_READ) {
        send_across(group, slice, fill_mailbox(request->sender - config->sm_count), request,
                    sector_count(request->sectors))
            ->from_dram = from_dram;
        return;
    }
    interconnect_reply(group->interconnect, group->worker, &slice->sender,
                       group->now + (request->forwarded ? config->l2_link_latency : 0), request)
        ->from_dram = from_dram;
}

static void ask_dram(SliceGroup *group, bool is_write, uint32_t position,
                     const DramRequest *request)
{
    uint32_t row, bank = bank_of(&group->interconnect->map, position, &row);
    origin_shard(request->origin, group->worker)->in_flight++;
    dram_add(group->dram, group->now, is_write, bank, row, request);
}

static void write_back(SliceGroup *group, CacheLine *entry, const Request *cause)
{
    uint32_t position = home_of(&group->interconnect->map, entry->line).position;
    DramRequest request = {.origin = cause->origin, .sectors = entry->dirty};
    ask_dram(group, true, position, &request);
    if (entry->gaps)
        ask_dram(group, false, position, &request);
    entry->dirty = entry->gaps = 0;
}

static CacheLine *use_line(SliceGroup *group, L2Slice *slice, const Request *request, LineHome home)
{
    CacheLine victim;
    CacheLine *entry = cache_access(&slice->cache, set_key(group, slice, home), request->line,
                                    request->streaming, &victim);
    if (victim.dirty)
        write_back(group, &victim, request);
    return entry;
}

/* Writes back the set's oldest dirty line, or its oldest line with gaps, if it already has as many
 * of that kind as it may. */
static void clean_set(SliceGroup *group, L2Slice *slice, const Request *request, LineHome home,
                      bool for_gaps)
{
    CacheLine *set =
        slice->cache.lines + cache_set_start(&slice->cache, set_key(group, slice, home));
    unsigned count = 0, oldest = 0;
    for (unsigned way = 0; way < slice->cache.ways; way++) {
        bool counts = for_gaps ? set[way].gaps : set[way].dirty;
        count += counts;
        oldest = counts ? way : oldest;
    }
    if (count && count >= (for_gaps ? group->gap_ways : group->dirty_ways))
        write_back(group, &set[oldest], request);
}

static void make_dirty(SliceGroup *group, L2Slice *slice, CacheLine *entry, const Request *request,
                       LineHome home)
{
    if (!entry->dirty)
        clean_set(group, slice, request, home, false);
    entry->dirty |= request->sectors;
}

/* A miss fetches aligned pieces of l2.fetch_size. For 64 bytes, the two masks copy each even
 * sector's bit to the odd one beside it, and the other way round. */
static Sectors widen(Sectors sectors, uint32_t fetch_bytes)
{
    if (fetch_bytes == LINE_BYTES)
        return ALL_SECTORS;
    if (fetch_bytes == 2 * SECTOR_BYTES)
        return sectors | (sectors & 0x5) << 1 | (sectors & 0xa) >> 1;
    return sectors;
}

static void fetch(SliceGroup *group, L2Slice *slice, CacheLine *entry, const Request *request,
                  LineHome home)
{
    Sectors missing =
        widen(request->sectors & ~entry->valid, group->config->l2_fetch_bytes) & ~entry->valid;
    if (home.slice == slice->id) {
        uint32_t mshr = cache_start_miss(&slice->cache, entry, missing);
        ask_dram(group, false, home.position,
                 &(DramRequest){request->origin, slice->id, mshr, missing});
        return;
    }
    Request *copy = send_across(group, slice, request_mailbox(home.slice), request, 0);
    copy->sectors = missing;
    copy->repeats = request->sectors & missing;
    copy->tag = cache_start_miss(&slice->cache, entry, missing);
}

static void reply_when_present(SliceGroup *group, L2Slice *slice, CacheLine *entry,
                               const Request *request, LineHome home)
{
    if (request->sectors & ~entry->valid)
        fetch(group, slice, entry, request, home);
    Sectors awaited = request->sectors & cache_pending(&slice->cache, entry);
    if (awaited)
        *(Request *)cache_add_target(&slice->cache, entry, awaited) = *request;
    else
        reply(group, slice, request, false);
}

static bool is_data(const Request *request)
{
    return request->route == ROUTE_L1 || request->route == ROUTE_DIRECT;
}

static void count_read(CounterSink sink, Sectors hits, Sectors misses)
{
    count_event(sink, COUNT_L2_READ_SECTORS, sector_count(hits | misses));
    count_event(sink, COUNT_L2_READ_HITS, sector_count(hits));
    count_event(sink, COUNT_L2_READ_MISSES, sector_count(misses));
}

static void count_write(CounterSink sink, Sectors hits, Sectors misses)
{
    count_event(sink, COUNT_L2_WRITE_SECTORS, sector_count(hits | misses));
    count_event(sink, COUNT_L2_WRITE_HITS, sector_count(hits));
    count_event(sink, COUNT_L2_WRITE_MISSES, sector_count(misses));
}

/* Sectors with gaps have to be fetched before they can be read. */
static CacheLine *use_line_to_read(SliceGroup *group, L2Slice *slice, const Request *request,
                                   LineHome home)
{
    CacheLine *entry = use_line(group, slice, request, home);
    if (entry->gaps && request->sectors & entry->dirty) {
        Sectors unfetched = entry->dirty & ~cache_pending(&slice->cache, entry);
        entry->valid &= ~unfetched;
        entry->gaps = 0;
    }
    return entry;
}

/* Hits and misses are those of the first slice that is asked, as a profiler counts them. */
static void serve_read(SliceGroup *group, L2Slice *slice, const Request *request, LineHome home,
                       CounterSink sink)
{
    CacheLine *entry = use_line_to_read(group, slice, request, home);
    Sectors hits = request->sectors & entry->valid;
    if (is_data(request) && request->forwarded)
        count_event(sink, COUNT_L2_FAR_HITS, sector_count(hits & request->repeats));
    else if (is_data(request))
        count_read(sink, hits, request->sectors & ~hits);
    reply_when_present(group, slice, entry, request, home);
}

/* The line's gaps after a write. Gaps are counted, not located, so a word that is written twice is
 * taken to fill two. */
static unsigned gaps_after(const CacheLine *entry, const Request *write)
{
    int written = (int)sector_count(write->sectors) * SECTOR_WORDS - write->gaps;
    int added = (int)sector_count(write->sectors & ~entry->valid) * SECTOR_WORDS;
    return (unsigned)CLAMP(entry->gaps + added - written, 0, LINE_SECTORS * SECTOR_WORDS - 1);
}

static void serve_write(SliceGroup *group, L2Slice *slice, const Request *request, LineHome home,
                        CounterSink sink)
{
    CacheLine *entry = use_line(group, slice, request, home);
    if (home.slice == slice->id) {
        count_write(sink, request->sectors & entry->valid, request->sectors & ~entry->valid);
        unsigned gaps = gaps_after(entry, request);
        if (gaps && !entry->gaps)
            clean_set(group, slice, request, home, true);
        entry->gaps = gaps;
        make_dirty(group, slice, entry, request, home);
        entry->valid |= request->sectors;
        reply(group, slice, request, false);
    } else {
        entry->valid |= request->gaps ? 0 : request->sectors;
        send_across(group, slice, request_mailbox(home.slice), request,
                    sector_count(request->sectors));
    }
}

static void serve_atomic(SliceGroup *group, L2Slice *slice, const Request *request, LineHome home,
                         CounterSink sink)
{
    if (home.slice != slice->id) {
        send_across(group, slice, request_mailbox(home.slice), request,
                    sector_count(request->sectors));
        return;
    }
    count_event(sink, COUNT_L2_ATOMIC_SECTORS, sector_count(request->sectors));
    CacheLine *entry = use_line_to_read(group, slice, request, home);
    reply_when_present(group, slice, entry, request, home);
    make_dirty(group, slice, entry, request, home);
}

static void pass_to_host(SliceGroup *group, L2Slice *slice, const Request *request,
                         CounterSink sink)
{
    if (request->kind == REQUEST_READ)
        count_read(sink, 0, request->sectors);
    else if (request->kind == REQUEST_WRITE)
        count_write(sink, 0, request->sectors);
    else
        count_event(sink, COUNT_L2_ATOMIC_SECTORS, sector_count(request->sectors));
    switch_send(group->interconnect->to_memory, group->worker, host_mailbox(group->config),
                &slice->sender, group->now + group->config->host_latency, request);
}

static Ticks service_time(const SliceGroup *group, const L2Slice *slice, const Request *request,
                          bool at_home)
{
    unsigned sectors = sector_count(request->sectors);
    Ticks each = request->gaps && request->partial ? group->partial_ticks : group->sector_ticks;
    Ticks time = sectors * each + (request->kind == REQUEST_READ ? 0 : group->write_ticks);
    if (at_home && (request->kind == REQUEST_ATOMIC || request->kind == REQUEST_REDUCTION))
        time = MAX(time, (sectors + request->repeats) * group->atomic_ticks);
    if (at_home && request->is_float)
        time = MAX(time, (request->repeats + (request->line == slice->last_line)) *
                             group->float_atomic_ticks);
    return MAX(group->request_ticks, time);
}

/* The cycles for which a request that is served now has waited for the slice itself. The rest of
 * its wait is DRAM's fault. Requests are served in the order of their arrival. */
static Cycle queueing_time(L2Slice *slice, Cycle arrival, Cycle now)
{
    Cycle could_start = MAX(arrival, port_free_at(&slice->service));
    if (now > could_start) {
        *(Blockage *)fifo_push(&slice->blockages) = (Blockage){could_start, now};
        slice->blocked_cycles += now - could_start;
    }
    while (slice->blockages.count) {
        const Blockage *first = fifo_at(&slice->blockages, 0);
        if (first->end > arrival)
            return now - MIN(arrival, first->start) - slice->blocked_cycles;
        slice->blocked_cycles -= first->end - first->start;
        fifo_pop(&slice->blockages);
    }
    return now - arrival;
}

static void count_service(const SliceGroup *group, const L2Slice *slice, const Request *request,
                          Ticks duration, bool at_home)
{
    bool is_atomic = request->kind == REQUEST_ATOMIC || request->kind == REQUEST_REDUCTION;
    CounterShard *shard = origin_shard(request->origin, group->worker);
    OpUsage *usage = &shard->usage[request->origin.op];
    usage->l2_ticks += duration;
    shard->slices[slice->id].ticks += duration;
    if (is_atomic && at_home) {
        usage->atomic_ticks += duration;
        shard->slices[slice->id].atomic_ticks += duration;
    }
}

void slice_serve(SliceGroup *group, L2Slice *slice)
{
    Request *request = mailbox_take(slice->requests);
    LineHome home = home_of(&group->interconnect->map, request->line);
    Cycle queued = request->l2_queue + queueing_time(slice, request->time, group->now);
    request->l2_queue = (uint32_t)MIN(queued, (1u << L2_QUEUE_BITS) - 1);
    Ticks duration = service_time(group, slice, request, home.slice == slice->id);
    port_take(&slice->service, group->now, duration);
    count_service(group, slice, request, duration, home.slice == slice->id);
    slice->last_line = request->line;
    if (!request->forwarded)
        request_note_arrival(request, request->time);

    CounterSink sink = origin_sink(request->origin, group->worker, &slice->counts);
    slice->counted = true;
    slice->served++;
    if (request->line >= PHYSICAL_HOST / LINE_BYTES)
        pass_to_host(group, slice, request, sink);
    else if (request->kind == REQUEST_READ)
        serve_read(group, slice, request, home, sink);
    else if (request->kind == REQUEST_WRITE)
        serve_write(group, slice, request, home, sink);
    else
        serve_atomic(group, slice, request, home, sink);
}

void slice_fill(SliceGroup *group, L2Slice *slice, uint32_t mshr, Sectors sectors, bool from_dram)
{
    uint32_t targets = cache_fill(&slice->cache, mshr, sectors);
    for (const Request *request; (request = cache_next_target(&slice->cache, &targets));)
        reply(group, slice, request, from_dram);
}
