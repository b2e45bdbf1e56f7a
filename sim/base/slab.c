/* slab.c: cut from the end of the latest chunk, unless a piece of that size has been given back. */
#include "sim/base/slab.h"

#include "sim/base/bits.h"

#include <glib.h>
#include <pthread.h>
#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>

enum { HUGE_PAGE = 2 << 20, CHUNK_BYTES = 16 * HUGE_PAGE, LARGEST_PIECE = HUGE_PAGE / 2 };

struct slab {
    pthread_mutex_t lock;
    GPtrArray *chunks;
    uint8_t *next, *end;
    GHashTable *spare; /* by size: a chain of pieces, each starting with the next one's address */
};

static void free_chunk(void *chunk)
{
    munmap(chunk, CHUNK_BYTES + HUGE_PAGE);
}

Slab *slab_new(void)
{
    Slab *slab = g_new0(Slab, 1);
    pthread_mutex_init(&slab->lock, NULL);
    slab->chunks = g_ptr_array_new_with_free_func(free_chunk);
    slab->spare = g_hash_table_new(NULL, NULL);
    return slab;
}

void slab_free(Slab *slab)
{
    pthread_mutex_destroy(&slab->lock);
    g_ptr_array_unref(slab->chunks);
    g_hash_table_unref(slab->spare);
    g_free(slab);
}

/* Defined if the simulator or the program was built with AddressSanitizer, which sees overruns and
 * pointers only on the heap. */
extern void __asan_init(void) __attribute__((weak));

static bool uses_heap(const Slab *slab, size_t bytes)
{
    return !slab || __asan_init || bytes > LARGEST_PIECE;
}

static size_t piece_size(size_t bytes)
{
    return round_up(MAX(bytes, 1), HOST_LINE);
}

static void add_chunk(Slab *slab)
{
    uint8_t *chunk = mmap(NULL, CHUNK_BYTES + HUGE_PAGE, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (chunk == MAP_FAILED)
        g_error("out of memory for the simulated GPU's state");
    g_ptr_array_add(slab->chunks, chunk);
    slab->next = chunk + -(uintptr_t)chunk % HUGE_PAGE;
    slab->end = slab->next + CHUNK_BYTES;
    madvise(slab->next, CHUNK_BYTES, MADV_HUGEPAGE);
}

void *slab_take(Slab *slab, size_t bytes)
{
    size_t size = piece_size(bytes);
    if (uses_heap(slab, bytes))
        return g_aligned_alloc0(1, size, HOST_LINE);
    pthread_mutex_lock(&slab->lock);
    void **piece = g_hash_table_lookup(slab->spare, GSIZE_TO_POINTER(size));
    if (piece) {
        g_hash_table_insert(slab->spare, GSIZE_TO_POINTER(size), *piece);
        memset(piece, 0, size);
    } else {
        if ((size_t)(slab->end - slab->next) < size)
            add_chunk(slab);
        piece = (void **)slab->next;
        slab->next += size;
    }
    pthread_mutex_unlock(&slab->lock);
    return piece;
}

void slab_give_back(Slab *slab, void *memory, size_t bytes)
{
    if (!memory || uses_heap(slab, bytes)) {
        g_aligned_free(memory);
        return;
    }
    void *size = GSIZE_TO_POINTER(piece_size(bytes));
    pthread_mutex_lock(&slab->lock);
    *(void **)memory = g_hash_table_lookup(slab->spare, size);
    g_hash_table_insert(slab->spare, size, memory);
    pthread_mutex_unlock(&slab->lock);
}

void *slab_grow(Slab *slab, void *memory, size_t bytes, size_t new_bytes)
{
    void *larger = slab_take(slab, new_bytes);
    if (memory)
        memcpy(larger, memory, bytes);
    slab_give_back(slab, memory, bytes);
    return larger;
}
