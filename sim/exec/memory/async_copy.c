/* async_copy.c: check both ends of a copy, and read each lane's bytes through the journal. */
#include "sim/exec/memory/async_copy.h"

#include "sim/exec/memory/address_generation.h"
#include "sim/exec/memory/journal.h"

enum { SOURCE_SHARED_ADDRESS = 2, SOURCE_READ_BYTES = 3 };

/* Reads wanted[lane] bytes to places[lane], for each lane of `from`. */
static void read_lanes(WarpAccess *from, const uint32_t *wanted, uint8_t *const *places,
                       Effect *effect)
{
    const Journal *journal = from->warp->block->core->journal;
    for (const Footprint *part; (part = next_footprint(from, effect));) {
        LaneMask overlapping = journal ? journal_may_overlap(journal, part) : 0;
        FOR_EACH_LANE (lane, part->lanes)
            journal_read(overlapping >> lane & 1 ? journal : NULL,
                         part->memory + part->offsets.lane[lane],
                         MIN(wanted[lane], from->step->op->size), places[lane]);
    }
}

void act_async_copy(Warp *warp, const Step *step, LaneMask lanes, Effect *effect)
{
    const Op *op = step->op;
    const uint32_t *shared = read_word(&warp->registers, op->src[SOURCE_SHARED_ADDRESS]);
    const uint32_t *wanted = read_word(&warp->registers, op->src[SOURCE_READ_BYTES]);
    effect->kind = EFFECT_ASYNC_COPY;

    uint8_t *places[WARP_SIZE];
    LaneMask whole = 0, partial = 0;
    WarpAccess to = {warp, step, shared, shared, 0, SPACE_SHARED, op->size, true, lanes};
    for (const Footprint *part; (part = next_footprint(&to, effect));) {
        FOR_EACH_LANE (lane, part->lanes) {
            places[lane] = part->memory + part->offsets.lane[lane];
            if (wanted[lane] < op->size)
                memset(places[lane], 0, op->size);
            if (wanted[lane] > 0)
                *(wanted[lane] < op->size ? &partial : &whole) |= 1u << lane;
        }
    }
    if (effect->kind == EFFECT_FAULT)
        return;

    WarpAccess from = warp_access_of(warp, step, whole, false);
    from.space = SPACE_GLOBAL;
    from.size = op->size;
    read_lanes(&from, wanted, places, effect);
    if (effect->kind == EFFECT_FAULT)
        return;
    /* A lane that reads only some of its bytes may be at the end of an allocation, so only its
     * first byte is checked. */
    from.remaining = partial;
    from.size = 1;
    read_lanes(&from, wanted, places, effect);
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
