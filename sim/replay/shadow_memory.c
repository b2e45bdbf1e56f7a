/* shadow_memory.c: keeps a copy of each allocation and bitmaps of its bytes, and scans them in
 * blocks. */
#include "sim/replay/shadow_memory.h"

#include "sim/base/bits.h"

#include <assert.h>
#include <glib.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>

enum { BLOCK = 4096, WORD_BITS = 64, BLOCK_WORDS = BLOCK / WORD_BITS, PATCH_BLOCKS = 256 };

/* A bit for each byte of a block. */
typedef struct block_mask {
    uint64_t words[BLOCK_WORDS];
} BlockMask;
static_assert(8 * sizeof(BlockMask) == BLOCK && G_BYTE_ORDER == G_LITTLE_ENDIAN,
              "an array of BlockMasks is recorded as a plain string of bits, the lowest first");

/* A set of an allocation's bytes. `in_block` and `any` let a scan skip the empty parts. */
typedef struct byte_set {
    BlockMask *bits;
    bool *in_block;
    bool any;
} ByteSet;

typedef struct shadow_copy {
    const Allocation *allocation;
    size_t block_count;
    uint8_t *copy;
    ByteSet read;    /* by kernels, since shadow_check_reads */
    ByteSet written; /* by kernels, since shadow_kernel_writes */
} ShadowCopy;

struct shadow_memory {
    GTree *entries; /* by address */
    _Atomic uint64_t race_address;
    BlockMask mask[PATCH_BLOCKS];
};

static bool byte_set_init(ByteSet *set, size_t blocks)
{
    *set = (ByteSet){g_try_new0(BlockMask, blocks), g_try_new0(bool, blocks), false};
    return set->bits && set->in_block;
}

static void free_entry(void *data)
{
    ShadowCopy *entry = data;
    g_free(entry->copy);
    g_free(entry->read.bits);
    g_free(entry->read.in_block);
    g_free(entry->written.bits);
    g_free(entry->written.in_block);
    g_free(entry);
}

static int compare_addresses(const void *a, const void *b, void *unused G_GNUC_UNUSED)
{
    const Allocation *left = a, *right = b;
    return (left->address > right->address) - (left->address < right->address);
}

ShadowMemory *shadow_new(void)
{
    ShadowMemory *shadow = g_new0(ShadowMemory, 1);
    shadow->entries = g_tree_new_full(compare_addresses, NULL, NULL, free_entry);
    return shadow;
}

void shadow_free(ShadowMemory *shadow)
{
    g_tree_unref(shadow->entries);
    g_free(shadow);
}

bool shadow_add(ShadowMemory *shadow, const Allocation *allocation)
{
    ShadowCopy *entry = g_new(ShadowCopy, 1);
    *entry = (ShadowCopy){.allocation = allocation,
                          .block_count = divide_up(allocation->size, BLOCK),
                          .copy = g_try_malloc0(allocation->size + 1)};
    if (!entry->copy || !byte_set_init(&entry->read, entry->block_count + 1) ||
        !byte_set_init(&entry->written, entry->block_count + 1)) {
        free_entry(entry);
        return false;
    }
    g_tree_insert(shadow->entries, (void *)allocation, entry);
    return true;
}

void shadow_remove(ShadowMemory *shadow, const Allocation *allocation)
{
    g_tree_remove(shadow->entries, allocation);
}

/* The entry that contains `address`, or NULL. Cuts `size` down to the part that lies in it. */
static ShadowCopy *find_entry(const ShadowMemory *shadow, uint64_t address, uint64_t *size)
{
    GTreeNode *next = g_tree_upper_bound(shadow->entries, &(Allocation){.address = address});
    GTreeNode *node = next ? g_tree_node_previous(next) : g_tree_node_last(shadow->entries);
    ShadowCopy *entry = node ? g_tree_node_value(node) : NULL;
    if (!entry || address - entry->allocation->address >= entry->allocation->size)
        return NULL;
    *size = MIN(*size, entry->allocation->address + entry->allocation->size - address);
    return entry;
}

void shadow_accept(ShadowMemory *shadow, uint64_t address, uint64_t size)
{
    ShadowCopy *entry = find_entry(shadow, address, &size);
    if (entry)
        memcpy(entry->copy + (address - entry->allocation->address), host_pointer(address), size);
}

static void byte_set_add(ByteSet *set, uint64_t offset, uint64_t size)
{
    for (uint64_t at = offset, count; at < offset + size; at += count) {
        count = MIN(offset + size - at, WORD_BITS - at % WORD_BITS);
        /* Shifting all ones right leaves `count` of them; shifting left moves them to byte `at`. */
        __atomic_fetch_or(&set->bits[at / BLOCK].words[at % BLOCK / WORD_BITS],
                          UINT64_MAX >> (WORD_BITS - count) << at % WORD_BITS, __ATOMIC_RELAXED);
        __atomic_store_n(&set->in_block[at / BLOCK], true, __ATOMIC_RELAXED);
    }
    __atomic_store_n(&set->any, true, __ATOMIC_RELAXED);
}

/* The host may write between this comparison and the read itself, so shadow_check_reads compares
 * again. */
void shadow_note_read(ShadowMemory *shadow, uint64_t address, uint64_t size)
{
    ShadowCopy *entry = find_entry(shadow, address, &size);
    if (!entry)
        return;
    uint64_t offset = address - entry->allocation->address;
    byte_set_add(&entry->read, offset, size);
    if (memcmp(entry->copy + offset, host_pointer(address), size) != 0)
        shadow->race_address = address;
}

static bool has_bit(const BlockMask *bits, size_t index)
{
    return bits[index / BLOCK].words[index % BLOCK / WORD_BITS] >> index % WORD_BITS & 1;
}

/* The write would hide a change that a read has seen, so this is the last chance to look. */
void shadow_note_write(ShadowMemory *shadow, uint64_t address, uint64_t size)
{
    ShadowCopy *entry = find_entry(shadow, address, &size);
    if (!entry)
        return;
    uint64_t offset = address - entry->allocation->address;
    const uint8_t *now = host_pointer(address);
    bool has_changed = entry->read.any && memcmp(entry->copy + offset, now, size) != 0;
    for (uint64_t i = 0; has_changed && i < size; i++)
        if (entry->copy[offset + i] != now[i] && has_bit(entry->read.bits, offset + i))
            shadow->race_address = address + i;
    byte_set_add(&entry->written, offset, size);
}

uint8_t *shadow_copy_of(const ShadowMemory *shadow, uint64_t address, uint64_t size)
{
    uint64_t held = size;
    const ShadowCopy *entry = find_entry(shadow, address, &held);
    return entry && held == size ? entry->copy + (address - entry->allocation->address) : NULL;
}

static size_t block_size(const ShadowCopy *entry, size_t block)
{
    return MIN(BLOCK, entry->allocation->size - block * BLOCK);
}

static const uint8_t *original(const ShadowCopy *entry, size_t block)
{
    return host_pointer(entry->allocation->address + block * BLOCK);
}

/* Moves one block's part of the set to `bits`; false if that part is empty. */
static bool byte_set_take_block(ByteSet *set, size_t block, BlockMask *bits)
{
    if (!set->in_block[block])
        return false;
    *bits = set->bits[block];
    set->bits[block] = (BlockMask){0};
    set->in_block[block] = false;
    return true;
}

static void check_block_reads(ShadowMemory *shadow, ShadowCopy *entry, size_t block)
{
    const uint8_t *now = original(entry, block), *copy = entry->copy + block * BLOCK;
    size_t size = block_size(entry, block);
    BlockMask read;
    if (!byte_set_take_block(&entry->read, block, &read) || memcmp(now, copy, size) == 0)
        return;
    for (size_t i = 0; i < size && !shadow->race_address; i++)
        if (copy[i] != now[i] && has_bit(&read, i))
            shadow->race_address = (uintptr_t)&now[i];
}

uint64_t shadow_check_reads(ShadowMemory *shadow)
{
    for (GTreeNode *node = g_tree_node_first(shadow->entries); node;
         node = g_tree_node_next(node)) {
        ShadowCopy *entry = g_tree_node_value(node);
        for (size_t block = 0; entry->read.any && block < entry->block_count; block++)
            check_block_reads(shadow, entry, block);
        entry->read.any = false;
    }
    return atomic_exchange(&shadow->race_address, 0);
}

/* Sets `mask` to the bytes of a block that belong in a patch; false if none does. */
typedef bool SelectFn(ShadowCopy *entry, size_t block, BlockMask *mask);

static bool select_changes(ShadowCopy *entry, size_t block, BlockMask *mask)
{
    uint8_t *copy = entry->copy + block * BLOCK, now[BLOCK];
    size_t size = block_size(entry, block);
    if (memcmp(original(entry, block), copy, size) == 0)
        return false;
    /* Another thread may be writing, so the mask and the copy come from one reading. */
    memcpy(now, original(entry, block), size);
    *mask = (BlockMask){0};
    for (size_t i = 0; i < size; i++)
        mask->words[i / WORD_BITS] |= (uint64_t)(now[i] != copy[i]) << i % WORD_BITS;
    memcpy(copy, now, size);
    return true;
}

static bool select_results(ShadowCopy *entry, size_t block, BlockMask *mask)
{
    return byte_set_take_block(&entry->written, block, mask);
}

/* Makes a patch of `count` blocks from `first`, trimming the unselected bytes at both ends. */
static void give_patch(const ShadowMemory *shadow, const ShadowCopy *entry, size_t first,
                       size_t count, PatchFn *give, void *user)
{
    size_t start = 0, end = count * BLOCK;
    while (end > 0 && !has_bit(shadow->mask, end - 1))
        end--;
    while (start < end && !has_bit(shadow->mask, start))
        start++;
    /* The patch's mask must start on a whole byte of ours. */
    start -= start % 8;
    size_t selected = start;
    while (selected < end && has_bit(shadow->mask, selected))
        selected++;
    size_t offset = first * BLOCK + start;
    const uint8_t *mask = selected == end ? NULL : (const uint8_t *)shadow->mask + start / 8;
    if (start < end)
        give(user, &(Patch){entry->allocation->address + offset, end - start, entry->copy + offset,
                            mask});
}

static void give_patches(ShadowMemory *shadow, ShadowCopy *entry, SelectFn *select, PatchFn *give,
                         void *user)
{
    for (size_t first = 0; first < entry->block_count;) {
        size_t count = 0;
        while (count < PATCH_BLOCKS && first + count < entry->block_count &&
               select(entry, first + count, &shadow->mask[count]))
            count++;
        if (count)
            give_patch(shadow, entry, first, count, give, user);
        first += MAX(count, 1);
    }
}

/* A program can unmap its own memory and leave it registered. msync fails on unmapped pages. */
static bool is_readable(const Allocation *allocation)
{
    uint64_t offset = allocation->address % BLOCK;
    return allocation->kind != MEMORY_REGISTERED ||
           msync(host_pointer(allocation->address - offset), offset + allocation->size, MS_ASYNC) ==
               0;
}

void shadow_host_writes(ShadowMemory *shadow, PatchFn *give, void *user)
{
    for (GTreeNode *node = g_tree_node_first(shadow->entries); node; node = g_tree_node_next(node))
        if (is_readable(g_tree_node_key(node)))
            give_patches(shadow, g_tree_node_value(node), select_changes, give, user);
}

void shadow_kernel_writes(ShadowMemory *shadow, PatchFn *give, void *user)
{
    for (GTreeNode *node = g_tree_node_first(shadow->entries); node;
         node = g_tree_node_next(node)) {
        ShadowCopy *entry = g_tree_node_value(node);
        if (entry->written.any)
            give_patches(shadow, entry, select_results, give, user);
        entry->written.any = false;
    }
}
