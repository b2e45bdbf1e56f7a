/* async_copy.c: check both ends of a copy, and read each lane's bytes through the journal. */
#include "sim/exec/memory/async_copy.h"

#include "sim/exec/memory/address_generation.h"
#include "sim/exec/memory/journal.h"

enum { SOURCE_SHARED_ADDRESS = 2, SOURCE_READ_BYTES = 3 };

/* A copy that had to wait for the commit. Its words are each lane's shared address and bytes. */
static void apply_copy(const JournalEntry *entry)
{
    const Footprint *part = &entry->part;
    FOR_EACH_LANE (lane, part->lanes)
        memcpy(entry->warp->block->shared + entry->words[0].lane[lane],
               part->memory + part->offsets.lane[lane],
               MIN(entry->words[1].lane[lane], entry->step->op->size));
}

/* Reads wanted[lane] bytes to the shared address places[lane], for each lane of `from`. If an
 * atomic in the journal changes some of them, they are read again when it has been committed. */
static void read_lanes(WarpAccess *from, const uint32_t *wanted, const uint32_t *places,
                       Effect *effect)
{
    const Block *block = from->warp->block;
    const Journal *journal = block->core->journal;
    for (const Footprint *part; (part = next_footprint(from, effect));) {
        LaneMask overlapping = journal ? journal_may_overlap(journal, part) : 0;
        bool is_final = true;
        FOR_EACH_LANE (lane, part->lanes)
            is_final &= journal_read(
                overlapping >> lane & 1 ? journal : NULL, part->memory + part->offsets.lane[lane],
                MIN(wanted[lane], from->step->op->size), block->shared + places[lane]);
        if (!is_final) {
            journal_add_values(from->warp, from->step, ENTRY_OTHER, part, apply_copy,
                               &(Values){{places, wanted}, 2});
            effect->deferred = true;
        }
    }
}

/* Checks the bytes that each lane reads, where those are fewer than it writes. */
static bool check_partial(Warp *warp, const Step *step, LaneMask lanes, const uint32_t *wanted,
                          Effect *effect)
{
    FOR_EACH_LANE (lane, lanes) {
        Footprint part;
        uint64_t address =
            read_pair(&warp->registers, step->op->src, (unsigned)lane) + step->op->offset;
        if (!locate_bytes(&(ByteAccess){warp, step, (unsigned)lane, SPACE_GLOBAL, false}, address,
                          wanted[lane], &part, effect))
            return false;
        if (part.host_can_write)
            machine_report_access(warp->block->core->machine, &part, false);
    }
    return true;
}

void act_async_copy(Warp *warp, const Step *step, LaneMask lanes, Effect *effect)
{
    const Op *op = step->op;
    const uint32_t *shared = read_word(&warp->registers, op->src[SOURCE_SHARED_ADDRESS]);
    const uint32_t *wanted = read_word(&warp->registers, op->src[SOURCE_READ_BYTES]);
    effect->kind = EFFECT_ASYNC_COPY;

    LaneMask whole = 0, partial = 0;
    WarpAccess to = {warp, step, shared, shared, 0, SPACE_SHARED, op->size, true, lanes};
    for (const Footprint *part;
         (part = next_footprint(&to, effect)) && require_shared_memory(&to, part, effect);) {
        FOR_EACH_LANE (lane, part->lanes) {
            if (wanted[lane] < op->size)
                memset(part->memory + part->offsets.lane[lane], 0, op->size);
            if (wanted[lane] > 0)
                *(wanted[lane] < op->size ? &partial : &whole) |= 1u << lane;
        }
    }
    if (effect->kind == EFFECT_FAULT)
        return;

    WarpAccess from = warp_access_of(warp, step, whole, false);
    from.space = SPACE_GLOBAL;
    from.size = op->size;
    read_lanes(&from, wanted, shared, effect);
    if (effect->kind == EFFECT_FAULT || !check_partial(warp, step, partial, wanted, effect))
        return;
    /* A lane that reads only some of its bytes may be at the end of an allocation, so its
     * footprint is just the first of them. */
    from.remaining = partial;
    from.size = 1;
    read_lanes(&from, wanted, shared, effect);
}

void act_async_commit(G_GNUC_UNUSED Warp *warp, G_GNUC_UNUSED const Step *step,
                      G_GNUC_UNUSED LaneMask lanes, Effect *effect)
{
    effect->kind = EFFECT_ASYNC_COMMIT;
}

void act_async_wait(G_GNUC_UNUSED Warp *warp, G_GNUC_UNUSED const Step *step,
                    G_GNUC_UNUSED LaneMask lanes, Effect *effect)
{
    effect->kind = EFFECT_ASYNC_WAIT;
}
