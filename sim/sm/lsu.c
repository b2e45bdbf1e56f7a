/* lsu.c: what each kind of access costs, asks of L1, and counts. */
#include "sim/sm/lsu.h"

#include "sim/base/bits.h"
#include "sim/sm/banks.h"

void lsu_init(Lsu *lsu, const Fabric *fabric, unsigned sm, SmSample *sample, Cycle *alarm)
{
    *lsu = (Lsu){.config = fabric->config,
                 .tag_ticks = ticks_of(1 / fabric->config->l1_tags_per_cycle),
                 .replay_ticks = ticks_of(fabric->config->l1_replay_passes),
                 .loads = pool_of(fabric->slab, sizeof(Load))};
    cache_init(&lsu->near_constants, fabric->slab, lsu->config->constant_near_kib * 1024,
               CONSTANT_WAYS, &replacement_lru, 0);
    l1_init(&lsu->l1, fabric, sm, sample, alarm);
}

void lsu_clear(Lsu *lsu)
{
    pool_clear(&lsu->loads);
    cache_clear(&lsu->near_constants);
    l1_clear(&lsu->l1);
}

void lsu_reset(Lsu *lsu, uint32_t shared_bytes)
{
    cache_empty(&lsu->near_constants, lsu->config->constant_near_kib * 1024);
    l1_reset(&lsu->l1, shared_bytes);
}

static void update_gate(Lsu *lsu, Cycle now)
{
    Cycle busy_until = port_free_at(&lsu->passes), ahead = lsu->config->lsu_queue;
    Cycle room_at = l1_room_at(&lsu->l1);
    Cycle opens_at = MAX(room_at, busy_until > ahead ? busy_until - ahead : 0);
    pipe_shut(&lsu->gate, now, MAX(now, opens_at));
}

void lsu_take_answers(Lsu *lsu, Cycle now)
{
    while (l1_next_answer(&lsu->l1) <= now)
        l1_take_answer(&lsu->l1, now);
    update_gate(lsu, now);
}

/* Holds the unit, and returns when that starts. A single pass has this `latency`. */
static Cycle take(Lsu *lsu, Passage *passage, Ticks duration, uint32_t latency, Counter stall)
{
    Cycle start = port_take(&lsu->passes, passage->now, duration);
    passage->left = MAX(port_free_at(&lsu->passes), start + 1);
    Cycle ready = start + latency + (passage->left - start - 1) * lsu->config->pass_latency;
    if (ready >= passage->ready) {
        passage->ready = ready;
        passage->stall = stall;
    }
    return start;
}

void lsu_pass(Lsu *lsu, uint32_t passes, uint32_t latency, Passage *passage)
{
    take(lsu, passage, passes * TICKS_PER_CYCLE, latency, COUNT_STALL_SHARED);
    update_gate(lsu, passage->now);
}

static void access_shared(Lsu *lsu, EffectKind kind, const Footprint *part, Passage *passage)
{
    bool is_atomic = kind == EFFECT_ATOMIC || kind == EFFECT_REDUCTION, reads = kind == EFFECT_LOAD;
    Sharing sharing = reads                                             ? SHARING_LOAD
                      : is_atomic && !passage->instruction->counts_ones ? SHARING_NONE
                                                                        : SHARING_STORE;
    Passes passes = bank_passes(part, sharing);
    Ticks each = TICKS_PER_CYCLE * (is_atomic ? lsu->config->shared_atomic_passes : 1);
    take(lsu, passage, passes.total * each, lsu->config->shared_latency, COUNT_STALL_SHARED);

    Account account = passage->account;
    charge(account, reads ? COUNT_SHARED_LOAD_REQUESTS : COUNT_SHARED_STORE_REQUESTS, 1);
    charge(account, reads ? COUNT_SHARED_LOAD_BYTES : COUNT_SHARED_STORE_BYTES,
           lane_count(part->lanes) * part->size);
    charge(account, COUNT_SHARED_WAVEFRONTS, passes.total);
    charge(account, COUNT_SHARED_BANK_CONFLICTS, passes.conflicts);
}

static Request request_for(const Passage *passage, RequestKind kind, Route route, Cycle time)
{
    return (Request){.time = time,
                     .site = passage->site,
                     .issued = (uint32_t)passage->now,
                     .kind = kind,
                     .route = route,
                     .streaming = passage->instruction->streams};
}

static void aim(Request *request, const LineUse *use)
{
    request->line = use->line;
    request->sectors = sectors_touched(use->words);
}

/* The number of the passage's load, which is made if need be and may still come to nothing. */
static uint32_t open_load(Lsu *lsu, Passage *passage, uint32_t latency, Counter stall)
{
    if (!passage->load) {
        passage->load = pool_take(&lsu->loads);
        *lsu_load(lsu, passage->load) = (Load){.slot = passage->slot,
                                               .stall = (uint8_t)stall,
                                               .copy_group = -1,
                                               .latency = (uint16_t)latency,
                                               .instruction = passage->instruction};
    }
    return passage->load;
}

static void close_load(Lsu *lsu, Passage *passage)
{
    if (!passage->load)
        return;
    Load *load = lsu_load(lsu, passage->load);
    load->ready = passage->ready;
    if (load->unanswered == 0) {
        pool_give_back(&lsu->loads, passage->load);
        passage->load = 0;
    }
}

typedef struct line_totals {
    unsigned sectors, words, conflicts;
    Ticks duration;
} LineTotals;

/* L1's data is in the same banks as shared memory, so lines take a pass together only if they use
 * different words. Each word has a count of its users, kept as bit planes. */
static LineTotals total_up(const Lsu *lsu, const LineSet *lines)
{
    LineTotals totals = {0};
    uint32_t planes[12] = {0};
    unsigned plane_count = 0;
    for (const LineUse *use = lines->uses; use < lines->uses + lines->count; use++) {
        totals.sectors += sector_count(sectors_touched(use->words));
        totals.words += (unsigned)__builtin_popcount(use->words);
        unsigned plane = 0;
        for (uint32_t carry = use->words; carry; plane++) {
            planes[plane] ^= carry;
            carry &= ~planes[plane];
        }
        plane_count = MAX(plane_count, plane);
    }
    unsigned most = 0;
    for (uint32_t leaders = UINT32_MAX; plane_count-- > 0;) {
        bool any = leaders & planes[plane_count];
        leaders &= any ? planes[plane_count] : UINT32_MAX;
        most = 2 * most + any;
    }
    totals.conflicts = most - divide_up(totals.words, WARP_SIZE);
    totals.duration = MAX(most * TICKS_PER_CYCLE, lines->count * lsu->tag_ticks);
    return totals;
}

static unsigned ideal_sectors(const LineTotals *totals)
{
    return divide_up(totals->words * 4, SECTOR_BYTES);
}

/* Looks every line up, and returns the sectors that hit. */
static unsigned read_lines(Lsu *lsu, const LineSet *lines, Request request)
{
    unsigned hits = 0, waits = 0;
    for (const LineUse *use = lines->uses; use < lines->uses + lines->count; use++) {
        aim(&request, use);
        Lookup lookup = l1_read(&lsu->l1, &request);
        hits += sector_count(lookup.hits);
        waits += lookup.waits;
    }
    lsu_load(lsu, request.tag)->unanswered += waits;
    return hits;
}

static void send_lines(Lsu *lsu, const LineSet *lines, Request request)
{
    for (const LineUse *use = lines->uses; use < lines->uses + lines->count; use++) {
        aim(&request, use);
        l1_send(&lsu->l1, &request);
        request.repeats = 0;
    }
}

static bool skips_l1(const Lsu *lsu, Space space, const Passage *passage)
{
    return lsu->config->l1_bypassed || (space == SPACE_GLOBAL && passage->instruction->bypasses_l1);
}

static void load_lines(Lsu *lsu, const Effect *effect, Space space, const LineSet *lines,
                       Passage *passage)
{
    const Config *config = lsu->config;
    bool is_texture = effect->kind == EFFECT_TEXTURE;
    bool bypasses = (!is_texture && skips_l1(lsu, space, passage)) ||
                    (space == SPACE_GLOBAL && effect->deferred);
    uint32_t latency = is_texture ? config->texture_latency : config->l1_latency;
    LineTotals totals = total_up(lsu, lines);
    totals.duration =
        MAX(totals.duration, (lane_count(effect->lanes) * effect->parts[0].size + LINE_BYTES - 1) /
                                 LINE_BYTES * TICKS_PER_CYCLE);
    if (is_texture)
        totals.duration = MAX(lines->count * lsu->tag_ticks,
                              lane_count(effect->lanes) * TICKS_PER_CYCLE / config->texture_lanes);
    Cycle start = take(lsu, passage, totals.duration, latency, COUNT_STALL_MEMORY);
    Request request = request_for(passage, REQUEST_READ, bypasses ? ROUTE_DIRECT : ROUTE_L1, start);
    request.tag = open_load(lsu, passage, latency, COUNT_STALL_MEMORY);

    unsigned hits = 0;
    if (bypasses) {
        send_lines(lsu, lines, request);
        lsu_load(lsu, request.tag)->unanswered += lines->count;
    } else {
        hits = read_lines(lsu, lines, request);
    }

    Account account = passage->account;
    unsigned others = totals.sectors - hits;
    charge(account, COUNT_L1_BANK_CONFLICTS, is_texture ? 0 : totals.conflicts);
    if (is_texture) {
        charge(account, COUNT_TEXTURE_HITS, hits);
        charge(account, COUNT_TEXTURE_MISSES, others);
    } else if (space == SPACE_LOCAL) {
        charge(account, COUNT_LOCAL_LOAD_REQUESTS, 1);
        charge(account, COUNT_LOCAL_LOAD_HITS, hits);
        charge(account, COUNT_LOCAL_LOAD_MISSES, others);
    } else {
        charge(account, COUNT_L1_LOAD_REQUESTS, 1);
        charge(account, COUNT_L1_LOAD_SECTORS, totals.sectors);
        charge(account, COUNT_L1_LOAD_IDEAL_SECTORS, ideal_sectors(&totals));
        charge(account, COUNT_L1_LOAD_HITS, hits);
        charge(account, bypasses ? COUNT_L1_LOAD_BYPASSES : COUNT_L1_LOAD_MISSES, others);
    }
}

static void store_lines(Lsu *lsu, Space space, const LineSet *lines, bool whole_words,
                        Passage *passage)
{
    bool bypasses = skips_l1(lsu, space, passage);
    LineTotals totals = total_up(lsu, lines);
    Request request = request_for(passage, REQUEST_WRITE, ROUTE_DIRECT,
                                  take(lsu, passage, totals.duration, 1, COUNT_STALL_MEMORY));
    request.slot = passage->slot;
    for (const LineUse *use = lines->uses; use < lines->uses + lines->count; use++) {
        aim(&request, use);
        request.partial = !whole_words || sectors_covered(use->words) != request.sectors;
        request.gaps = (uint16_t)(sector_count(request.sectors) * SECTOR_WORDS -
                                  (unsigned)__builtin_popcount(use->words));
        passage->writes += l1_write(&lsu->l1, &request, !bypasses);
    }

    Account account = passage->account;
    charge(account, COUNT_L1_BANK_CONFLICTS, totals.conflicts);
    if (space == SPACE_LOCAL) {
        charge(account, COUNT_LOCAL_STORE_REQUESTS, 1);
        charge(account, COUNT_LOCAL_STORE_SECTORS, totals.sectors);
    } else {
        charge(account, COUNT_L1_STORE_REQUESTS, 1);
        charge(account, COUNT_L1_STORE_SECTORS, totals.sectors);
        charge(account, COUNT_L1_STORE_IDEAL_SECTORS, ideal_sectors(&totals));
        charge(account, COUNT_L1_STORE_BYPASSES, bypasses ? totals.sectors : 0);
    }
}

static void update_lines(Lsu *lsu, const Effect *effect, const LineSet *lines, Passage *passage)
{
    bool returns = effect->kind == EFFECT_ATOMIC;
    uint32_t latency = lsu->config->l1_latency;
    LineTotals totals = total_up(lsu, lines);
    Request request =
        request_for(passage, returns ? REQUEST_ATOMIC : REQUEST_REDUCTION, ROUTE_DIRECT,
                    take(lsu, passage, totals.duration, latency, COUNT_STALL_MEMORY));
    if (returns)
        request.tag = open_load(lsu, passage, latency, COUNT_STALL_MEMORY);
    else
        request.slot = passage->slot;

    /* Lanes that share an address take turns at L2. Their first line stands for all of them. */
    unsigned addresses = totals.words / MAX(1, effect->parts[0].size / 4);
    unsigned lanes = lane_count(effect->lanes);
    request.is_float = type_family(passage->instruction->op->types[0]) == FAMILY_FLOAT;
    request.repeats = passage->instruction->counts_ones ? 0 : lanes - MIN(lanes, addresses);
    send_lines(lsu, lines, request);
    if (returns)
        lsu_load(lsu, request.tag)->unanswered += lines->count;
    else
        passage->writes += lines->count;
    charge(passage->account, COUNT_L1_ATOMIC_REQUESTS, 1);
    charge(passage->account, COUNT_L1_ATOMIC_SECTORS, totals.sectors);
}

static void read_constants(Lsu *lsu, const LineSet *lines, Passage *passage)
{
    const Config *config = lsu->config;
    Request request = request_for(passage, REQUEST_READ, ROUTE_CONSTANT, passage->now);
    for (const LineUse *use = lines->uses; use < lines->uses + lines->count; use++) {
        CacheLine victim;
        CacheLine *near = cache_use(&lsu->near_constants, use->line, use->line, false, &victim);
        if (near->valid) {
            charge(passage->account, COUNT_CONSTANT_HITS, 1);
            continue;
        }
        near->valid = ALL_SECTORS;
        passage->ready = MAX(passage->ready, passage->now + config->constant_far_latency);
        passage->stall = COUNT_STALL_CONSTANT;
        request.tag = open_load(lsu, passage, config->constant_far_latency, COUNT_STALL_CONSTANT);
        aim(&request, use);
        Lookup lookup = l1_read(&lsu->l1, &request);
        lsu_load(lsu, request.tag)->unanswered += lookup.waits;
        charge(passage->account, lookup.hits ? COUNT_CONSTANT_HITS : COUNT_CONSTANT_MISSES, 1);
    }
}

/* The constant cache gives one address at a time, so lanes that differ take turns. */
static void load_constants(Lsu *lsu, const LineSet *lines, uint32_t size, Passage *passage)
{
    unsigned words = total_up(lsu, lines).words, addresses = MAX(1, words / MAX(1, size / 4));
    passage->left = passage->now + addresses * lsu->config->constant_interval;
    passage->ready =
        passage->now + (addresses - 1) * lsu->config->pass_latency + lsu->config->constant_latency;
    passage->stall = COUNT_STALL_CONSTANT;
    read_constants(lsu, lines, passage);
}

void lsu_constant_operand(Lsu *lsu, uint64_t physical, Passage *passage)
{
    LineSet line;
    line.count = 1;
    line.uses[0] = (LineUse){(uint32_t)(physical / LINE_BYTES), 1};
    read_constants(lsu, &line, passage);
    close_load(lsu, passage);
}

static void access_lines(Lsu *lsu, const Effect *effect, Space space, Passage *passage)
{
    LineSet lines;
    line_set_empty(&lines);
    const Footprint *first = effect->parts;
    for (const Footprint *part = first; part < first + effect->part_count; part++) {
        if (part->space == space && space == SPACE_LOCAL)
            coalesce_local(&lines, part, passage->local_base);
        else if (part->space == space)
            coalesce(&lines, part);
    }
    for (unsigned i = 0; i < lines.count; i++)
        cache_prefetch_set(&lsu->l1.caches[ROUTE_L1], lines.uses[i].line);
    if (space == SPACE_CONST)
        load_constants(lsu, &lines, first->size, passage);
    else if (effect->kind == EFFECT_STORE)
        store_lines(lsu, space, &lines, first->size >= 4 || first->dense, passage);
    else if (effect->kind == EFFECT_ATOMIC || effect->kind == EFFECT_REDUCTION)
        update_lines(lsu, effect, &lines, passage);
    else
        load_lines(lsu, effect, space, &lines, passage);
}

void lsu_access(Lsu *lsu, const Effect *effect, Passage *passage)
{
    unsigned cached_spaces = 0;
    for (const Footprint *part = effect->parts; part < effect->parts + effect->part_count; part++) {
        if (part->space == SPACE_SHARED) {
            access_shared(lsu, effect->kind, part, passage);
        } else if (part->space == SPACE_PARAM) {
            passage->ready = MAX(passage->ready, passage->now + lsu->config->constant_latency);
            passage->stall = COUNT_STALL_CONSTANT;
        } else {
            cached_spaces |= 1u << part->space;
        }
    }
    FOR_EACH_BIT (space, cached_spaces)
        access_lines(lsu, effect, (Space)space, passage);
    close_load(lsu, passage);
    update_gate(lsu, passage->now);
}

bool lsu_answered(Lsu *lsu, uint32_t number, Cycle now, Load *finished)
{
    Load *load = lsu_load(lsu, number);
    if (--load->unanswered)
        return false;
    if (load->stall == COUNT_STALL_MEMORY)
        port_take(&lsu->passes, now, lsu->replay_ticks);
    load->ready = MAX(load->ready, now + load->latency);
    *finished = *load;
    pool_give_back(&lsu->loads, number);
    return true;
}
