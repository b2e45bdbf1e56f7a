/* mailbox.h: carries time-stamped requests between units that run on different host threads.
 *
 * A thread drops what its units send into a tray of its own. Between phases, one thread delivers
 * the trays. When a unit next runs, it sorts its mail into an order that depends on nothing but the
 * simulation: by time, then sender, then its count, then the order of sending.
 */
#pragma once

#include "sim/base/slab.h"
#include "sim/memory/network/request.h"

typedef struct post Post;

typedef struct bin {
    Request *items;
    uint32_t count, capacity;
} Bin;

typedef struct mailbox {
    Bin queue; /* sorted, from `head` on */
    uint32_t head;
    bool has_fresh;
    uint64_t fresh_since; /* the phase */
    Bin *fresh;           /* delivered and not yet sorted: one for each tray */
    Cycle *alarm;         /* the owner's next event, which delivery brings forward */
} Mailbox;

Post *post_new(Slab *slab, unsigned mailboxes, unsigned workers);
void post_free(Post *post);
Mailbox *post_mailbox(Post *post, unsigned number);

/* Sends a copy, to arrive at `time`, which must be after the receiver's present phase. */
Request *post_send(Post *post, unsigned worker, unsigned mailbox, Sender *sender, Cycle time,
                   const Request *request);

/* No unit may be running. */
void post_deliver(Post *post);

/* Prefetches what post_sort needs. */
void post_prefetch(const Post *post, const Mailbox *mailbox);

/* For the owner, before it reads its mailbox in a phase. */
void post_sort(Post *post, unsigned worker, Mailbox *mailbox);

static inline Cycle mailbox_next(const Mailbox *mailbox)
{
    return mailbox->head < mailbox->queue.count ? mailbox->queue.items[mailbox->head].time : NEVER;
}

/* The request stays valid until the mailbox is next sorted. */
static inline Request *mailbox_take(Mailbox *mailbox)
{
    return &mailbox->queue.items[mailbox->head++];
}
