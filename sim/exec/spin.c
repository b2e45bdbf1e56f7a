/* spin.c: look for a cycle in the fingerprints of a warp's registers, by Brent's method. */
#include "sim/exec/spin.h"

/* A fingerprint is costly, so only some turns get one. */
enum { TURNS_PER_LOOK = 16, LONGEST_CYCLE = 64 };

void spin_note_step(Warp *warp, const Step *step, const Effect *effect)
{
    bool is_quiet = step->polls && step->op->opcode != OP_SPECIAL &&
                    effect->kind != EFFECT_REDUCTION && !op_has(step->op, MOD_ARRIVE);
    for (uint32_t i = 0; is_quiet && i < effect->part_count; i++)
        is_quiet = !effect->parts[i].host_can_write;
    warp->polls += step->polls;
    if (!is_quiet)
        warp->idle_iterations = 0;
}

static uint64_t fingerprint(const Warp *warp)
{
    const Kernel *kernel = warp_kernel(warp);
    uint64_t hash = (uint64_t)warp->pc << 32 | warp->active;
    for (const WarpSplit *group = warp->parked; group < warp->parked + warp->parked_count; group++)
        hash += (uint64_t)group->pc * group->lanes;
    for (uint32_t i = 0; i < kernel->predicate_count; i++)
        hash = (hash ^ warp->registers.predicates[i]) * 0x100000001b3;
    for (uint32_t i = REGISTER_SINK + 1; i < kernel->register_count; i++)
        for (unsigned lane = 0; lane < WARP_SIZE; lane++)
            hash = (hash ^ warp->registers.words[i].lane[lane]) * 0x100000001b3;
    return hash;
}

void spin_note_iteration(Warp *warp, bool yields)
{
    Spin *spin = &warp->spin;
    if (warp->idle_iterations++ == 0)
        *spin = (Spin){.patience = 1};
    /* Other lanes that can run must have had their turn between two looks. */
    if (warp->lowest_parked == UINT32_MAX ? warp->idle_iterations % TURNS_PER_LOOK != 0 : !yields)
        return;
    uint64_t seen = fingerprint(warp);
    if (seen == spin->fingerprint) {
        spin->repeated_at = warp->block->core->clock;
        spin->looks = 0;
    } else if (++spin->looks >= spin->patience) {
        *spin = (Spin){.fingerprint = seen, .patience = MIN(2 * spin->patience, LONGEST_CYCLE)};
    }
}

bool block_is_waiting(const Block *block, uint64_t since)
{
    for (uint32_t i = 0; i < block->grid->warps_per_block; i++) {
        const Warp *warp = block->warps[i];
        if (warp->state == WARP_RUNNING && !(warp_spins(warp) && warp->spin.repeated_at >= since))
            return false;
    }
    return true;
}
