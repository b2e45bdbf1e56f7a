/* block.c: lay out a block's warps, registers, shared and local memory. */
#include "sim/exec/block.h"

#include "sim/base/bits.h"

static size_t whole_lines(size_t bytes)
{
    return round_up(bytes, HOST_LINE);
}

/* New storage is zeroed, so that not even a read of uninitialised memory depends on the host. */
static uint8_t *reserve(Block *block, size_t bytes)
{
    if (bytes > block->storage_bytes) {
        slab_give_back(block->core->slab, block->storage, block->storage_bytes);
        block->storage = slab_take(block->core->slab, bytes);
        block->storage_bytes = bytes;
    }
    return block->storage;
}

/* Not from the slab, since most of a stack is never touched. */
static uint8_t *reserve_local(Block *block, size_t bytes)
{
    if (bytes >= block->local_bytes) {
        g_free(block->local);
        block->local_bytes = bytes + 1;
        block->local = g_malloc0(bytes + HOST_LINE);
    }
    return (uint8_t *)block->local + -(uintptr_t)block->local % HOST_LINE;
}

static LaneMask lanes_of_warp(const Grid *grid, uint32_t index)
{
    uint64_t threads = dim3_volume(grid->block_size) - (uint64_t)index * WARP_SIZE;
    return threads >= WARP_SIZE ? ALL_LANES : (1u << threads) - 1;
}

/* The parked groups are left alone: they are many bytes, and none is in use. */
static void start_warp(Warp *warp, Block *block, uint32_t index)
{
    const Code *code = block->grid->code;
    memset(warp, 0, offsetof(Warp, parked));
    warp->step_at = code->step_at;
    warp->block = block;
    warp->pc = code->kernel->entry;
    warp->active = warp->alive = lanes_of_warp(block->grid, index);
    warp->lowest_parked = UINT32_MAX;
    warp->index = (uint8_t)index;
    block->warps[index] = warp;
}

void block_start(Block *block, const Grid *grid, Core *core, uint64_t number, uint64_t *executions)
{
    const Kernel *kernel = grid->code->kernel;
    block->grid = grid;
    block->core = core;
    block->executions = executions;
    block->index = dim3_place(grid->size, number);
    block->live_warps = grid->warps_per_block;
    FOR_EACH_BIT (id, block->barriers_in_use)
        block->barriers[id] = (Barrier){0};
    block->barriers_in_use = 0;

    /* What one warp uses at a time lies together: predicates and state, then registers. */
    size_t predicate_bytes = whole_lines(kernel->predicate_count * sizeof(LaneMask));
    size_t state_bytes = predicate_bytes + whole_lines(sizeof(Warp));
    size_t warp_bytes = state_bytes + kernel->register_count * sizeof(Lanes);
    size_t local_bytes = (size_t)grid->local_bytes * WARP_SIZE;
    uint8_t *local = reserve_local(block, grid->warps_per_block * local_bytes);
    size_t all_warp_bytes = grid->warps_per_block * warp_bytes;

    /* A warp's state holds host addresses, which another layout must not take for data. */
    size_t layout = (warp_bytes << 24 | predicate_bytes) + grid->warps_per_block;
    uint8_t *storage = reserve(block, all_warp_bytes + grid->shared_bytes);
    if (layout != block->layout)
        memset(storage, 0, MIN(block->warp_bytes, block->storage_bytes));
    block->layout = layout;
    block->warp_bytes = all_warp_bytes;

    block->shared = storage + all_warp_bytes;
    for (uint32_t index = 0; index < grid->warps_per_block; index++) {
        uint8_t *own = storage + index * warp_bytes;
        Warp *warp = (Warp *)(own + predicate_bytes);
        start_warp(warp, block, index);
        warp->registers =
            (Registers){(Lanes *)(own + state_bytes), grid->constants, (LaneMask *)own};
        warp->registers.predicates[predicate_index(PREDICATE_TRUE)] = ALL_LANES;
        warp->local = (Lanes *)(local + index * local_bytes);
    }
}

void block_clear(Block *block)
{
    if (block->storage)
        slab_give_back(block->core->slab, block->storage, block->storage_bytes);
    g_free(block->local);
    *block = (Block){0};
}
