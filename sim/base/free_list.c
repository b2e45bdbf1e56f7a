/* free_list.c: each range is in two trees, one to find its neighbours and one to find a fit. */
#include "sim/base/free_list.h"

#include <glib.h>

typedef struct range {
    uint64_t start, size;
} Range;

struct free_list {
    GTree *by_start; /* owns the ranges */
    GTree *by_size;
};

static int compare_starts(const void *a, const void *b, void *unused G_GNUC_UNUSED)
{
    const Range *left = a, *right = b;
    return (left->start > right->start) - (left->start < right->start);
}

static int compare_sizes(const void *a, const void *b)
{
    const Range *left = a, *right = b;
    if (left->size != right->size)
        return left->size < right->size ? -1 : 1;
    return compare_starts(a, b, NULL);
}

FreeList *free_list_new(void)
{
    FreeList *list = g_new(FreeList, 1);
    list->by_start = g_tree_new_full(compare_starts, NULL, g_free, NULL);
    list->by_size = g_tree_new(compare_sizes);
    return list;
}

void free_list_free(FreeList *list)
{
    g_tree_unref(list->by_size);
    g_tree_unref(list->by_start);
    g_free(list);
}

static void insert(FreeList *list, Range range)
{
    Range *kept = g_memdup2(&range, sizeof range);
    g_tree_insert(list->by_start, kept, kept);
    g_tree_insert(list->by_size, kept, kept);
}

static Range extract(FreeList *list, const Range *kept)
{
    Range range = *kept;
    g_tree_remove(list->by_size, &range);
    g_tree_remove(list->by_start, &range);
    return range;
}

void free_list_give(FreeList *list, uint64_t start, uint64_t size)
{
    Range range = {start, size};
    GTreeNode *next = g_tree_upper_bound(list->by_start, &range);
    GTreeNode *previous = next ? g_tree_node_previous(next) : g_tree_node_last(list->by_start);
    const Range *after = next ? g_tree_node_key(next) : NULL;
    const Range *before = previous ? g_tree_node_key(previous) : NULL;

    if (after && after->start == start + size)
        range.size += extract(list, after).size;
    if (before && before->start + before->size == start) {
        range.start = before->start;
        range.size += extract(list, before).size;
    }
    insert(list, range);
}

bool free_list_take(FreeList *list, uint64_t size, uint64_t *start)
{
    GTreeNode *fit = g_tree_lower_bound(list->by_size, &(Range){0, size});
    if (!fit)
        return false;
    Range range = extract(list, g_tree_node_key(fit));
    if (range.size > size)
        insert(list, (Range){range.start + size, range.size - size});
    *start = range.start;
    return true;
}

bool free_list_take_at(FreeList *list, uint64_t start, uint64_t size)
{
    GTreeNode *next = g_tree_upper_bound(list->by_start, &(Range){start, 0});
    GTreeNode *node = next ? g_tree_node_previous(next) : g_tree_node_last(list->by_start);
    const Range *home = node ? g_tree_node_key(node) : NULL;
    if (!home || size > home->size || start - home->start > home->size - size)
        return false;
    Range range = extract(list, home);
    uint64_t end = start + size;
    if (start > range.start)
        insert(list, (Range){range.start, start - range.start});
    if (end < range.start + range.size)
        insert(list, (Range){end, range.start + range.size - end});
    return true;
}
