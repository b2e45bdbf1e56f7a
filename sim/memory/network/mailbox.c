/* mailbox.c: trays, delivery, and a sort that is linear for the short spans of time in a phase. */
#include "sim/memory/network/mailbox.h"

#include <glib.h>
#include <string.h>

enum { BUCKETS = 256, FEW = 12 };

typedef struct tray {
    alignas(64) Bin *bins; /* for each mailbox */
    Cycle *earliest;       /* in each bin */
    uint32_t *used;        /* the bins that are not empty */
    uint32_t used_count;
    const Request **order; /* room for this thread's sorting */
    uint32_t order_capacity;
} Tray;

struct post {
    Slab *slab;
    unsigned mailbox_count, worker_count;
    uint64_t phase;
    Mailbox *mailboxes;
    Tray *trays;
};

Post *post_new(Slab *slab, unsigned mailboxes, unsigned workers)
{
    Post *post = g_new(Post, 1);
    *post = (Post){slab,
                   mailboxes,
                   workers,
                   0,
                   g_new0(Mailbox, mailboxes),
                   g_aligned_alloc0(workers, sizeof(Tray), alignof(Tray))};
    Bin *fresh = g_new0(Bin, (size_t)mailboxes * workers);
    for (unsigned i = 0; i < mailboxes; i++)
        post->mailboxes[i].fresh = fresh + (size_t)i * workers;
    for (Tray *tray = post->trays; tray < post->trays + workers; tray++) {
        tray->bins = g_new0(Bin, mailboxes);
        tray->earliest = g_new(Cycle, mailboxes);
        tray->used = g_new(uint32_t, mailboxes);
    }
    return post;
}

static void clear_bins(const Post *post, Bin *bins, size_t count)
{
    for (size_t i = 0; i < count; i++)
        slab_give_back(post->slab, bins[i].items, bins[i].capacity * sizeof(Request));
}

void post_free(Post *post)
{
    for (unsigned i = 0; i < post->mailbox_count; i++) {
        clear_bins(post, post->mailboxes[i].fresh, post->worker_count);
        clear_bins(post, &post->mailboxes[i].queue, 1);
    }
    g_free(post->mailboxes[0].fresh);
    for (Tray *tray = post->trays; tray < post->trays + post->worker_count; tray++) {
        clear_bins(post, tray->bins, post->mailbox_count);
        g_free(tray->bins);
        g_free(tray->earliest);
        g_free(tray->used);
        g_free(tray->order);
    }
    g_aligned_free(post->trays);
    g_free(post->mailboxes);
    g_free(post);
}

Mailbox *post_mailbox(Post *post, unsigned number)
{
    return &post->mailboxes[number];
}

static void make_room(const Post *post, Bin *bin, uint32_t more)
{
    if (G_UNLIKELY(bin->count + more > bin->capacity)) {
        size_t old_bytes = bin->capacity * sizeof(Request);
        bin->capacity = 1u << g_bit_storage(MAX(bin->count + more, FEW));
        bin->items = slab_grow(post->slab, bin->items, old_bytes, bin->capacity * sizeof(Request));
    }
}

Request *post_send(Post *post, unsigned worker, unsigned mailbox, Sender *sender, Cycle time,
                   const Request *request)
{
    Tray *tray = &post->trays[worker];
    Bin *bin = &tray->bins[mailbox];
    if (bin->count == 0) {
        tray->used[tray->used_count++] = mailbox;
        tray->earliest[mailbox] = time;
    }
    tray->earliest[mailbox] = MIN(tray->earliest[mailbox], time);
    make_room(post, bin, 1);
    Request *copy = &bin->items[bin->count++];
    __builtin_prefetch(copy + 2, 1);
    *copy = *request;
    copy->time = time;
    copy->sender = sender->id;
    copy->sequence = sender->sent++;
    return copy;
}

static void empty_into(const Post *post, Bin *from, Bin *to)
{
    if (to->count == 0) {
        Bin spare = *to;
        *to = *from;
        *from = spare;
        return;
    }
    make_room(post, to, from->count);
    memcpy(to->items + to->count, from->items, from->count * sizeof(Request));
    to->count += from->count;
    from->count = 0;
}

/* Later phases go behind all that is there, so that each sender's requests stay in their order. */
void post_deliver(Post *post)
{
    post->phase++;
    for (unsigned worker = 0; worker < post->worker_count; worker++) {
        Tray *tray = &post->trays[worker];
        for (uint32_t i = 0; i < tray->used_count; i++) {
            uint32_t number = tray->used[i];
            Mailbox *mailbox = &post->mailboxes[number];
            if (!mailbox->has_fresh)
                mailbox->fresh_since = post->phase;
            unsigned bin = mailbox->fresh_since == post->phase ? worker : post->worker_count - 1;
            empty_into(post, &tray->bins[number], &mailbox->fresh[bin]);
            mailbox->has_fresh = true;
            *mailbox->alarm = MIN(*mailbox->alarm, tray->earliest[number]);
        }
        tray->used_count = 0;
    }
}

static bool precedes(const Request *a, const Request *b)
{
    if (a->time != b->time)
        return a->time < b->time;
    if (a->sender != b->sender)
        return a->sender < b->sender;
    return a->sequence < b->sequence;
}

static void insertion_sort(const Request **order, uint32_t count)
{
    for (uint32_t i = 1; i < count; i++) {
        const Request *request = order[i];
        uint32_t place = i;
        for (; place > 0 && precedes(request, order[place - 1]); place--)
            order[place] = order[place - 1];
        order[place] = request;
    }
}

/* Nearly sorts, by spreading the requests over buckets of time. */
static void bucket_sort(const Request **from, const Request **to, uint32_t count, Cycle first,
                        Cycle last)
{
    unsigned shift = 0;
    while ((last - first) >> shift >= BUCKETS)
        shift++;
    uint32_t used = (uint32_t)((last - first) >> shift) + 1, places[BUCKETS + 1];
    memset(places, 0, (used + 1) * sizeof *places);
    for (uint32_t i = 0; i < count; i++)
        places[((from[i]->time - first) >> shift) + 1]++;
    for (uint32_t bucket = 1; bucket < used; bucket++)
        places[bucket] += places[bucket - 1];
    for (uint32_t i = 0; i < count; i++)
        to[places[(from[i]->time - first) >> shift]++] = from[i];
}

static void merge_into_queue(const Post *post, Mailbox *mailbox, const Request **order,
                             uint32_t count)
{
    Bin *queue = &mailbox->queue;
    uint32_t left = queue->count - mailbox->head;
    if (mailbox->head > 0 && mailbox->head >= left && queue->count + count > queue->capacity) {
        memmove(queue->items, queue->items + mailbox->head, left * sizeof(Request));
        queue->count = left;
        mailbox->head = 0;
    }
    make_room(post, queue, count);
    Request *start = queue->items + mailbox->head, *old = queue->items + queue->count;
    queue->count += count;
    for (Request *place = old + count; count > 0;)
        *--place = old > start && precedes(order[count - 1], old - 1) ? *--old : *order[--count];
}

void post_prefetch(const Post *post, const Mailbox *mailbox)
{
    uint32_t count = mailbox->queue.count - mailbox->head;
    for (unsigned i = 0; mailbox->has_fresh && i < post->worker_count; i++) {
        host_prefetch(mailbox->fresh[i].items, mailbox->fresh[i].count * sizeof(Request));
        count += mailbox->fresh[i].count;
    }
    if (mailbox->queue.items)
        host_prefetch(mailbox->queue.items + mailbox->head, MIN(count, BUCKETS) * sizeof(Request));
}

void post_sort(Post *post, unsigned worker, Mailbox *mailbox)
{
    if (!mailbox->has_fresh)
        return;
    mailbox->has_fresh = false;
    Bin *bins = mailbox->fresh, *end = bins + post->worker_count;
    uint32_t count = 0;
    for (const Bin *bin = bins; bin < end; bin++)
        count += bin->count;

    Tray *tray = &post->trays[worker];
    if (2 * count > tray->order_capacity) {
        tray->order_capacity = 4 * count;
        tray->order = g_renew(const Request *, tray->order, tray->order_capacity);
    }
    const Request **order = tray->order, **next = order;
    Cycle first = NEVER, last = 0;
    for (Bin *bin = bins; bin < end; bin->count = 0, bin++) {
        for (const Request *request = bin->items; request < bin->items + bin->count; request++) {
            first = MIN(first, request->time);
            last = MAX(last, request->time);
            *next++ = request;
        }
    }
    if (count > FEW) {
        bucket_sort(order, order + count, count, first, last);
        order += count;
    }
    insertion_sort(order, count);
    merge_into_queue(post, mailbox, order, count);
}
