/* advice.c: from its first hint on, a buffer has a byte for each kind of hint on each page. */
#include "sim/runtime/memory/advice.h"

enum { PAGE_BYTES = 4096 };

/* PREFERRED and PREFETCHED are stored as `place - NO_DEVICE`, so that 0 is every hint's default. */
typedef enum { READ_MOSTLY, PREFERRED, USED_BY_GPU, USED_BY_CPU, PREFETCHED, HINT_COUNT } Hint;

/* As cudaMemRangeAttribute. */
enum {
    RANGE_READ_MOSTLY = 1,
    RANGE_PREFERRED,
    RANGE_ACCESSED_BY,
    RANGE_PREFETCHED,
    RANGE_PREFERRED_TYPE,
    RANGE_PREFERRED_ID,
    RANGE_PREFETCHED_TYPE,
    RANGE_PREFETCHED_ID,
};

typedef struct pages {
    uint8_t (*hints)[HINT_COUNT];
    size_t count; /* 0 for a managed variable, whose hints are not kept */
} Pages;

static Status find_pages(const Context *context, const void *pointer, size_t size, Pages *pages)
{
    TRY(size > 0 ? memory_check_managed(context, pointer, size) : STATUS_INVALID_VALUE);
    const Allocation *allocation = allocation_at(context, pointer);
    Buffer *buffer = handle_find(context, HANDLE_BUFFER, host_pointer(allocation->address));
    *pages = (Pages){0};
    if (!buffer)
        return STATUS_OK;
    if (!buffer->hints)
        buffer->hints = g_malloc0_n(allocation->size / PAGE_BYTES + 1, HINT_COUNT);
    size_t offset = (uintptr_t)pointer - allocation->address, first = offset / PAGE_BYTES;
    pages->hints = (uint8_t(*)[HINT_COUNT])buffer->hints + first;
    pages->count = (offset + size - 1) / PAGE_BYTES + 1 - first;
    return STATUS_OK;
}

static Status set_hint(const Context *context, const void *pointer, size_t size, Hint hint,
                       int value)
{
    Pages pages;
    TRY(find_pages(context, pointer, size, &pages));
    for (size_t i = 0; i < pages.count; i++)
        pages.hints[i][hint] = value;
    return STATUS_OK;
}

static Status check_place(int place)
{
    return place == 0 || place == CPU_DEVICE ? STATUS_OK : STATUS_INVALID_DEVICE;
}

Status advice_give(const Context *context, const void *pointer, size_t size, unsigned advice,
                   int place)
{
    /* cudaMemoryAdvise has three pairs of values: 1 and 2 set and unset "read mostly", 3 and 4 the
     * preferred location, and 5 and 6 "accessed by". */
    if (advice < 1 || advice > 6)
        return STATUS_INVALID_VALUE;
    Hint hint = (advice - 1) / 2;
    bool sets = advice % 2;
    if (hint == USED_BY_GPU || (hint == PREFERRED && sets))
        TRY(check_place(place));
    console_warn_of_program(
        "cudaMemAdvise is ignored: managed memory is always timed as device memory");
    if (hint == USED_BY_GPU && place == CPU_DEVICE)
        hint = USED_BY_CPU;
    return set_hint(context, pointer, size, hint,
                    sets && hint == PREFERRED ? place - NO_DEVICE : sets);
}

Status advice_note_prefetch(const Context *context, const void *pointer, size_t size, int place)
{
    TRY(check_place(place));
    console_warn_of_program("cudaMemPrefetchAsync is ignored: managed memory never migrates");
    return set_hint(context, pointer, size, PREFETCHED, place - NO_DEVICE);
}

/* The hint's value if all the pages agree on it, and otherwise its default. */
static int common(Pages pages, Hint hint)
{
    for (size_t i = 1; i < pages.count; i++)
        if (pages.hints[i][hint] != pages.hints[0][hint])
            return 0;
    return pages.count ? pages.hints[0][hint] : 0;
}

static void list_users(Pages pages, int *places, size_t room)
{
    size_t count = 0;
    if (common(pages, USED_BY_CPU))
        places[count++] = CPU_DEVICE;
    if (common(pages, USED_BY_GPU) && count < room)
        places[count++] = 0;
    while (count < room)
        places[count++] = NO_DEVICE;
}

Status advice_read(const Context *context, const void *pointer, size_t size, unsigned attribute,
                   int *values, size_t bytes)
{
    /* The cudaMemLocationType of each stored place: none, the host, the device. */
    static const int location_types[] = {0, 2, 1};
    Pages pages;
    TRY(find_pages(context, pointer, size, &pages));
    if (!values || bytes == 0 || bytes % sizeof *values != 0 ||
        (bytes > sizeof *values && attribute != RANGE_ACCESSED_BY))
        return STATUS_INVALID_VALUE;
    switch (attribute) {
    case RANGE_READ_MOSTLY:
        return GIVE(values, common(pages, READ_MOSTLY));
    case RANGE_ACCESSED_BY:
        list_users(pages, values, bytes / sizeof *values);
        return STATUS_OK;
    case RANGE_PREFERRED:
    case RANGE_PREFERRED_ID:
        return GIVE(values, common(pages, PREFERRED) + NO_DEVICE);
    case RANGE_PREFETCHED:
    case RANGE_PREFETCHED_ID:
        return GIVE(values, common(pages, PREFETCHED) + NO_DEVICE);
    case RANGE_PREFERRED_TYPE:
        return GIVE(values, location_types[common(pages, PREFERRED)]);
    case RANGE_PREFETCHED_TYPE:
        return GIVE(values, location_types[common(pages, PREFETCHED)]);
    default:
        return STATUS_INVALID_VALUE;
    }
}
