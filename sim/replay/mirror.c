/* mirror.c: a copy of each allocation and bit maps of its bytes, looked at a block at a time. */
#include "sim/replay/mirror.h"

#include "sim/base/bits.h"

#include <glib.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>

enum { BLOCK = 4096, WORD_BITS = 64, BLOCK_WORDS = BLOCK / WORD_BITS, PATCH_BLOCKS = 256 };

/* A bit for each byte of a block. */
typedef struct bits {
    uint64_t words[BLOCK_WORDS];
} Bits;

/* A set of an area's bytes. */
typedef struct marks {
    Bits *bits;
    bool *in_block;
    bool any;
} Marks;

typedef struct area {
    const Allocation *allocation;
    size_t block_count;
    uint8_t *copy;
    Marks read;    /* by kernels, since mirror_settle */
    Marks written; /* by kernels, since mirror_kernel_writes */
} Area;

struct mirror {
    GTree *areas; /* by address */
    _Atomic uint64_t raced;
    Bits mask[PATCH_BLOCKS];
};

static bool marks_init(Marks *marks, size_t blocks)
{
    *marks = (Marks){g_try_new0(Bits, blocks), g_try_new0(bool, blocks), false};
    return marks->bits && marks->in_block;
}

static void free_area(void *data)
{
    Area *area = data;
    g_free(area->copy);
    g_free(area->read.bits);
    g_free(area->read.in_block);
    g_free(area->written.bits);
    g_free(area->written.in_block);
    g_free(area);
}

static int compare_addresses(const void *a, const void *b, void *unused G_GNUC_UNUSED)
{
    const Allocation *left = a, *right = b;
    return (left->address > right->address) - (left->address < right->address);
}

Mirror *mirror_new(void)
{
    Mirror *mirror = g_new0(Mirror, 1);
    mirror->areas = g_tree_new_full(compare_addresses, NULL, NULL, free_area);
    return mirror;
}

void mirror_free(Mirror *mirror)
{
    g_tree_unref(mirror->areas);
    g_free(mirror);
}

bool mirror_add(Mirror *mirror, const Allocation *allocation)
{
    Area *area = g_new(Area, 1);
    *area = (Area){.allocation = allocation,
                   .block_count = divide_up(allocation->size, BLOCK),
                   .copy = g_try_malloc0(allocation->size + 1)};
    if (!area->copy || !marks_init(&area->read, area->block_count + 1) ||
        !marks_init(&area->written, area->block_count + 1)) {
        free_area(area);
        return false;
    }
    g_tree_insert(mirror->areas, (void *)allocation, area);
    return true;
}

void mirror_remove(Mirror *mirror, const Allocation *allocation)
{
    g_tree_remove(mirror->areas, allocation);
}

/* The area that holds `address`, or NULL. Cuts `size` down to what lies in it. */
static Area *find_area(const Mirror *mirror, uint64_t address, uint64_t *size)
{
    GTreeNode *next = g_tree_upper_bound(mirror->areas, &(Allocation){.address = address});
    GTreeNode *node = next ? g_tree_node_previous(next) : g_tree_node_last(mirror->areas);
    Area *area = node ? g_tree_node_value(node) : NULL;
    if (!area || address - area->allocation->address >= area->allocation->size)
        return NULL;
    *size = MIN(*size, area->allocation->address + area->allocation->size - address);
    return area;
}

void mirror_accept(Mirror *mirror, uint64_t address, uint64_t size)
{
    Area *area = find_area(mirror, address, &size);
    if (area)
        memcpy(area->copy + (address - area->allocation->address), host_pointer(address), size);
}

static void mark(Marks *marks, uint64_t offset, uint64_t size)
{
    for (uint64_t at = offset, count; at < offset + size; at += count) {
        count = MIN(offset + size - at, WORD_BITS - at % WORD_BITS);
        __atomic_fetch_or(&marks->bits[at / BLOCK].words[at % BLOCK / WORD_BITS],
                          UINT64_MAX >> (WORD_BITS - count) << at % WORD_BITS, __ATOMIC_RELAXED);
        __atomic_store_n(&marks->in_block[at / BLOCK], true, __ATOMIC_RELAXED);
    }
    __atomic_store_n(&marks->any, true, __ATOMIC_RELAXED);
}

/* The host may write between this look and the read itself, so mirror_settle looks again. */
void mirror_note_read(Mirror *mirror, uint64_t address, uint64_t size)
{
    Area *area = find_area(mirror, address, &size);
    if (!area)
        return;
    uint64_t offset = address - area->allocation->address;
    mark(&area->read, offset, size);
    if (memcmp(area->copy + offset, host_pointer(address), size) != 0)
        mirror->raced = address;
}

void mirror_note_write(Mirror *mirror, uint64_t address, uint64_t size)
{
    Area *area = find_area(mirror, address, &size);
    if (!area)
        return;
    uint64_t offset = address - area->allocation->address;
    memcpy(area->copy + offset, host_pointer(address), size);
    mark(&area->written, offset, size);
}

static size_t block_size(const Area *area, size_t block)
{
    return MIN(BLOCK, area->allocation->size - block * BLOCK);
}

static const uint8_t *original(const Area *area, size_t block)
{
    return host_pointer(area->allocation->address + block * BLOCK);
}

static bool has_bit(const Bits *bits, size_t index)
{
    return bits[index / BLOCK].words[index % BLOCK / WORD_BITS] >> index % WORD_BITS & 1;
}

/* Moves a block's marks to `bits`; false if it has none. */
static bool take_marks(Marks *marks, size_t block, Bits *bits)
{
    if (!marks->in_block[block])
        return false;
    *bits = marks->bits[block];
    marks->bits[block] = (Bits){0};
    marks->in_block[block] = false;
    return true;
}

static void settle_block(Mirror *mirror, Area *area, size_t block)
{
    const uint8_t *now = original(area, block), *copy = area->copy + block * BLOCK;
    size_t size = block_size(area, block);
    Bits read;
    if (!take_marks(&area->read, block, &read) || memcmp(now, copy, size) == 0)
        return;
    for (size_t i = 0; i < size && !mirror->raced; i++)
        if (copy[i] != now[i] && has_bit(&read, i))
            mirror->raced = (uintptr_t)&now[i];
}

uint64_t mirror_settle(Mirror *mirror)
{
    for (GTreeNode *node = g_tree_node_first(mirror->areas); node; node = g_tree_node_next(node)) {
        Area *area = g_tree_node_value(node);
        for (size_t block = 0; area->read.any && block < area->block_count; block++)
            settle_block(mirror, area, block);
        area->read.any = false;
    }
    return atomic_exchange(&mirror->raced, 0);
}

/* Sets `mask` to the bytes of a block that belong in a patch; false if none does. */
typedef bool SelectFn(Area *area, size_t block, Bits *mask);

static bool select_changes(Area *area, size_t block, Bits *mask)
{
    uint8_t *copy = area->copy + block * BLOCK, now[BLOCK];
    size_t size = block_size(area, block);
    if (memcmp(original(area, block), copy, size) == 0)
        return false;
    /* Another thread may be writing, so the mask and the copy come from one reading. */
    memcpy(now, original(area, block), size);
    *mask = (Bits){0};
    for (size_t i = 0; i < size; i++)
        mask->words[i / WORD_BITS] |= (uint64_t)(now[i] != copy[i]) << i % WORD_BITS;
    memcpy(copy, now, size);
    return true;
}

static bool select_results(Area *area, size_t block, Bits *mask)
{
    return take_marks(&area->written, block, mask);
}

/* Gives the blocks from `first` that the mask covers, less their unselected ends. */
static void give_patch(const Mirror *mirror, const Area *area, size_t first, size_t count,
                       PatchFn *give, void *user)
{
    size_t start = 0, end = count * BLOCK;
    while (end > 0 && !has_bit(mirror->mask, end - 1))
        end--;
    while (start < end && !has_bit(mirror->mask, start))
        start++;
    start -= start % 8;
    size_t selected = start;
    while (selected < end && has_bit(mirror->mask, selected))
        selected++;
    size_t offset = first * BLOCK + start;
    const uint8_t *mask = selected == end ? NULL : (const uint8_t *)mirror->mask + start / 8;
    if (start < end)
        give(user,
             &(Patch){area->allocation->address + offset, end - start, area->copy + offset, mask});
}

static void give_patches(Mirror *mirror, Area *area, SelectFn *select, PatchFn *give, void *user)
{
    for (size_t first = 0; first < area->block_count;) {
        size_t count = 0;
        while (count < PATCH_BLOCKS && first + count < area->block_count &&
               select(area, first + count, &mirror->mask[count]))
            count++;
        if (count)
            give_patch(mirror, area, first, count, give, user);
        first += MAX(count, 1);
    }
}

/* A program can free its own memory and leave it registered. */
static bool is_readable(const Allocation *allocation)
{
    uint64_t offset = allocation->address % BLOCK;
    return allocation->kind != MEMORY_REGISTERED ||
           msync(host_pointer(allocation->address - offset), offset + allocation->size, MS_ASYNC) ==
               0;
}

void mirror_host_writes(Mirror *mirror, PatchFn *give, void *user)
{
    for (GTreeNode *node = g_tree_node_first(mirror->areas); node; node = g_tree_node_next(node))
        if (is_readable(g_tree_node_key(node)))
            give_patches(mirror, g_tree_node_value(node), select_changes, give, user);
}

void mirror_kernel_writes(Mirror *mirror, PatchFn *give, void *user)
{
    for (GTreeNode *node = g_tree_node_first(mirror->areas); node; node = g_tree_node_next(node)) {
        Area *area = g_tree_node_value(node);
        if (area->written.any)
            give_patches(mirror, area, select_results, give, user);
        area->written.any = false;
    }
}
