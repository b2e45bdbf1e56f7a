/* block.c: lay out a block's warps, registers, shared and local memory. */
#include "sim/exec/block.h"

#include "sim/base/bits.h"
#include "sim/base/invariant.h"

static_assert(alignof(Lanes) <= HOST_LINE, "registers are laid out at multiples of HOST_LINE");
static_assert((int)MAX_BLOCK_WARPS < HOST_LINE,
              "a layout's key keeps the warps in its lowest bits");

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

/* Local memory does not come from the slab, since most of a stack is never touched. */
static uint8_t *reserve_local(Block *block, size_t bytes)
{
    if (bytes >= block->local_bytes) {
        g_free(block->local);
        /* One more than was asked for, so that 0 can mean that nothing is allocated. */
        block->local_bytes = bytes + 1;
        block->local = g_malloc0(bytes + HOST_LINE);
    }
    /* -p % n is the distance from p up to the next multiple of n, a power of two. */
    return (uint8_t *)block->local + -(uintptr_t)block->local % HOST_LINE;
}

static LaneMask lanes_of_warp(const Grid *grid, uint32_t index)
{
    uint64_t threads = dim3_volume(grid->block_size) - (uint64_t)index * WARP_SIZE;
    return threads >= WARP_SIZE ? ALL_LANES : (1u << threads) - 1;
}

/* The table of parked splits is not cleared: it is large, and none of it is in use yet. */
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

static void place_in_grid(Block *block, uint64_t number)
{
    const Grid *grid = block->grid;
    Dim3 size = grid->cluster_size;
    block->cluster = number / grid->cluster_blocks;
    block->rank = (uint32_t)(number % grid->cluster_blocks);
    Dim3 cluster = dim3_place(dim3_divide(grid->size, size), block->cluster),
         within = dim3_place(size, block->rank);
    block->index = (Dim3){cluster.x * size.x + within.x, cluster.y * size.y + within.y,
                          cluster.z * size.z + within.z};
}

void block_start(Block *block, const Grid *grid, Core *core, uint64_t number, uint64_t *executions)
{
    const Kernel *kernel = grid->code->kernel;
    INVARIANT(grid->warps_per_block <= MAX_BLOCK_WARPS, "a block has %u warps",
              grid->warps_per_block);
    block->grid = grid;
    block->core = core;
    block->executions = executions;
    place_in_grid(block, number);
    block->cluster_barrier = (ClusterBarrier){0};
    block->live_warps = grid->warps_per_block;
    FOR_EACH_BIT (id, block->barriers_in_use)
        block->barriers[id] = (Barrier){0};
    block->barriers_in_use = block->at_wgmma = block->at_setmaxnreg = 0;

    /* Each warp's predicates, state and registers lie together, in that order. Shared memory
     * follows the last warp. */
    size_t predicate_bytes = whole_lines(kernel->predicate_count * sizeof(LaneMask));
    size_t state_bytes = predicate_bytes + whole_lines(sizeof(Warp));
    size_t warp_bytes = state_bytes + kernel->register_count * sizeof(Lanes);
    size_t local_bytes = (size_t)grid->local_bytes * WARP_SIZE;
    uint8_t *local = reserve_local(block, grid->warps_per_block * local_bytes);
    size_t all_warp_bytes = grid->warps_per_block * warp_bytes;

    /* A Warp holds host pointers, which differ from run to run. If the layout changes, a kernel
     * could read old ones as uninitialised registers or shared memory, so they are cleared. The key
     * packs the three numbers that decide the layout. */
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
    for (Message *message; (message = block->posted);) {
        block->posted = message->next;
        g_aligned_free(message);
    }
    g_free(block->local);
    *block = (Block){0};
}
