/* mmu.c: look up, walk if need be, and send on. The SM counts the outcome when its answer comes. */
#include "sim/memory/mmu/mmu.h"

void mmu_init(Mmu *mmu, const Fabric *fabric, Cycle *alarm)
{
    const Config *config = fabric->config;
    *mmu = (Mmu){
        .fabric = fabric,
        .requests = post_mailbox(fabric->to_memory, mmu_mailbox(config)),
        .sender.id = (uint16_t)(config->sm_count + config->l2_slices + 1),
        .tlb = tlb_of(config->tlb3_entries),
    };
    mmu->requests->alarm = alarm;
}

static void translate(Mmu *mmu, unsigned worker, Request *request)
{
    const Fabric *fabric = mmu->fabric;
    const Config *config = fabric->config;
    uint32_t page = page_of(&fabric->map, request->line);
    Cycle looked = request->time + config->tlb2_miss;
    const TlbEntry *entry = tlb_find(&mmu->tlb, page);
    request->translation = entry ? TRANSLATED_BY_MMU : TRANSLATED_BY_WALK;
    if (!entry) {
        Ticks interval = (Ticks)config->tlb3_miss * TICKS_PER_CYCLE / config->tlb_walkers;
        TlbEntry *added = tlb_add(&mmu->tlb, page);
        added->ready = port_take(&mmu->walkers, looked, interval) + config->tlb3_miss;
        entry = added;
    }
    post_send(fabric->to_memory, worker, slice_mailbox_for(fabric, request->sm, request->line),
              &mmu->sender, MAX(looked, entry->ready) + config->crossbar_latency, request);
}

Cycle mmu_run(Mmu *mmu, unsigned worker, Cycle until)
{
    post_sort(mmu->fabric->to_memory, worker, mmu->requests);
    while (mailbox_next(mmu->requests) < until)
        translate(mmu, worker, mailbox_take(mmu->requests));
    return mailbox_next(mmu->requests);
}
