/* mailbox.c: outboxes, delivery, and a sort that takes linear time on the short span of a phase. */
#include "sim/memory/network/mailbox.h"

#include <glib.h>
#include <inttypes.h>
#include <string.h>

enum { BUCKETS = 256, FEW = 12 };

typedef struct outbox {
    alignas(64) RequestList *lists; /* for each mailbox */
    Cycle *earliest;                /* the earliest time in each list */
    uint32_t *used;                 /* the numbers of the lists that are not empty */
    uint32_t used_count;
    const Request **order; /* scratch space for this thread's sorting */
    uint32_t order_capacity;
} Outbox;

struct message_switch {
    Slab *slab;
    unsigned mailbox_count, worker_count;
    uint64_t phase;
    Mailbox *mailboxes;
    Outbox *outboxes;
};

MessageSwitch *switch_new(Slab *slab, unsigned mailboxes, unsigned workers)
{
    MessageSwitch *hub = g_new(MessageSwitch, 1);
    *hub = (MessageSwitch){slab,
                           mailboxes,
                           workers,
                           0,
                           g_new0(Mailbox, mailboxes),
                           g_aligned_alloc0(workers, sizeof(Outbox), alignof(Outbox))};
    RequestList *unsorted = g_new0(RequestList, (size_t)mailboxes * workers);
    for (unsigned i = 0; i < mailboxes; i++)
        hub->mailboxes[i].unsorted = unsorted + (size_t)i * workers;
    for (Outbox *outbox = hub->outboxes; outbox < hub->outboxes + workers; outbox++) {
        outbox->lists = g_new0(RequestList, mailboxes);
        outbox->earliest = g_new(Cycle, mailboxes);
        outbox->used = g_new(uint32_t, mailboxes);
    }
    return hub;
}

static void clear_lists(const MessageSwitch *hub, RequestList *lists, size_t count)
{
    for (size_t i = 0; i < count; i++)
        slab_give_back(hub->slab, lists[i].items, lists[i].capacity * sizeof(Request));
}

void switch_free(MessageSwitch *hub)
{
    for (unsigned i = 0; i < hub->mailbox_count; i++) {
        clear_lists(hub, hub->mailboxes[i].unsorted, hub->worker_count);
        clear_lists(hub, &hub->mailboxes[i].queue, 1);
    }
    g_free(hub->mailboxes[0].unsorted);
    for (Outbox *outbox = hub->outboxes; outbox < hub->outboxes + hub->worker_count; outbox++) {
        clear_lists(hub, outbox->lists, hub->mailbox_count);
        g_free(outbox->lists);
        g_free(outbox->earliest);
        g_free(outbox->used);
        g_free(outbox->order);
    }
    g_aligned_free(hub->outboxes);
    g_free(hub->mailboxes);
    g_free(hub);
}

Mailbox *switch_mailbox(MessageSwitch *hub, unsigned number)
{
    return &hub->mailboxes[number];
}

static void make_room(const MessageSwitch *hub, RequestList *list, uint32_t more)
{
    if (G_UNLIKELY(list->count + more > list->capacity)) {
        size_t old_bytes = list->capacity * sizeof(Request);
        list->capacity = 1u << g_bit_storage(MAX(list->count + more, FEW));
        list->items =
            slab_grow(hub->slab, list->items, old_bytes, list->capacity * sizeof(Request));
    }
}

Request *switch_send(MessageSwitch *hub, unsigned worker, unsigned mailbox, Sender *sender,
                     Cycle time, const Request *request)
{
    Outbox *outbox = &hub->outboxes[worker];
    RequestList *list = &outbox->lists[mailbox];
    if (list->count == 0) {
        outbox->used[outbox->used_count++] = mailbox;
        outbox->earliest[mailbox] = time;
    }
    outbox->earliest[mailbox] = MIN(outbox->earliest[mailbox], time);
    make_room(hub, list, 1);
    Request *copy = &list->items[list->count++];
    __builtin_prefetch(copy + 2, 1);
    *copy = *request;
    copy->time = time;
    copy->sender = sender->id;
    copy->sequence = sender->sent++;
    return copy;
}

/* Moves all messages. If `to` is empty, swapping the two buffers does that without a copy. */
static void empty_into(const MessageSwitch *hub, RequestList *from, RequestList *to)
{
    if (to->count == 0) {
        RequestList spare = *to;
        *to = *from;
        *from = spare;
        return;
    }
    make_room(hub, to, from->count);
    memcpy(to->items + to->count, from->items, from->count * sizeof(Request));
    to->count += from->count;
    from->count = 0;
}

/* A sender can change threads between phases. So messages of later phases are appended to the last
 * list, behind all that is there, and each sender's stay in the order of sending. */
void switch_deliver(MessageSwitch *hub)
{
    hub->phase++;
    for (unsigned worker = 0; worker < hub->worker_count; worker++) {
        Outbox *outbox = &hub->outboxes[worker];
        for (uint32_t i = 0; i < outbox->used_count; i++) {
            uint32_t number = outbox->used[i];
            Mailbox *mailbox = &hub->mailboxes[number];
            if (!mailbox->has_unsorted)
                mailbox->unsorted_since = hub->phase;
            unsigned list = mailbox->unsorted_since == hub->phase ? worker : hub->worker_count - 1;
            empty_into(hub, &outbox->lists[number], &mailbox->unsorted[list]);
            mailbox->has_unsorted = true;
            *mailbox->event_time = MIN(*mailbox->event_time, outbox->earliest[number]);
        }
        outbox->used_count = 0;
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

/* A counting sort on the high bits of the time. It leaves little for the insertion sort to do. */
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

/* Merges sorted messages into the queue from the back, so that those already before them stay put.
 */
static void merge_into_queue(const MessageSwitch *hub, Mailbox *mailbox, const Request **order,
                             uint32_t count)
{
    RequestList *queue = &mailbox->queue;
    uint32_t left = queue->count - mailbox->head;
    if (mailbox->head > 0 && mailbox->head >= left && queue->count + count > queue->capacity) {
        memmove(queue->items, queue->items + mailbox->head, left * sizeof(Request));
        queue->count = left;
        mailbox->head = 0;
    }
    make_room(hub, queue, count);
    Request *start = queue->items + mailbox->head, *old = queue->items + queue->count;
    queue->count += count;
    for (Request *place = old + count; count > 0;)
        *--place = old > start && precedes(order[count - 1], old - 1) ? *--old : *order[--count];
}

void switch_prefetch(const MessageSwitch *hub, const Mailbox *mailbox)
{
    uint32_t count = mailbox->queue.count - mailbox->head;
    for (unsigned i = 0; mailbox->has_unsorted && i < hub->worker_count; i++) {
        host_prefetch(mailbox->unsorted[i].items, mailbox->unsorted[i].count * sizeof(Request));
        count += mailbox->unsorted[i].count;
    }
    if (mailbox->queue.items)
        host_prefetch(mailbox->queue.items + mailbox->head, MIN(count, BUCKETS) * sizeof(Request));
}

void switch_sort(MessageSwitch *hub, unsigned worker, Mailbox *mailbox)
{
    if (!mailbox->has_unsorted)
        return;
    mailbox->has_unsorted = false;
    RequestList *lists = mailbox->unsorted, *end = lists + hub->worker_count;
    uint32_t count = 0;
    for (const RequestList *list = lists; list < end; list++)
        count += list->count;

    Outbox *outbox = &hub->outboxes[worker];
    if (2 * count > outbox->order_capacity) {
        outbox->order_capacity = 4 * count;
        outbox->order = g_renew(const Request *, outbox->order, outbox->order_capacity);
    }
    const Request **order = outbox->order, **next = order;
    Cycle first = NEVER, last = 0;
    for (RequestList *list = lists; list < end; list->count = 0, list++) {
        for (const Request *request = list->items; request < list->items + list->count; request++) {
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
    INVARIANT(order[0]->time >= mailbox->read_until,
              "a message for cycle %" PRIu64 " came after one for cycle %" PRIu64 " was taken",
              order[0]->time, mailbox->read_until);
    merge_into_queue(hub, mailbox, order, count);
}
