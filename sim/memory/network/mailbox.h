/* mailbox.h: carries time-stamped requests between units that run on different host threads.
 *
 * A thread drops what its units send into a tray of its own. Between phases, one thread delivers
 * the trays. When a unit next runs, it sorts its mail into an order that depends on nothing but the
 * simulation: by time, then sender, then its count, then the order of sending.
 */
#pragma once

#include "sim/base/slab.h"
#include "sim/memory/network/request.h"

typedef struct message_switch MessageSwitch;

typedef struct request_list {
    Request *items;
    uint32_t count, capacity;
} RequestList;

typedef struct mailbox {
    RequestList queue; /* sorted, from `head` on */
    uint32_t head;
    bool has_unsorted;
    uint64_t unsorted_since; /* the phase */
    RequestList *unsorted;   /* delivered and not yet sorted: one for each tray */
    Cycle *event_time;       /* the owner's next event, which delivery brings forward */
} Mailbox;

MessageSwitch *switch_new(Slab *slab, unsigned mailboxes, unsigned workers);
void switch_free(MessageSwitch *hub);
Mailbox *switch_mailbox(MessageSwitch *hub, unsigned number);

/* Sends a copy, to arrive at `time`, which must be after the receiver's present phase. */
Request *switch_send(MessageSwitch *hub, unsigned worker, unsigned mailbox, Sender *sender,
                     Cycle time, const Request *request);

/* No unit may be running. */
void switch_deliver(MessageSwitch *hub);

/* Prefetches what switch_sort needs. */
void switch_prefetch(const MessageSwitch *hub, const Mailbox *mailbox);

/* For the owner, before it reads its mailbox in a phase. */
void switch_sort(MessageSwitch *hub, unsigned worker, Mailbox *mailbox);

static inline Cycle mailbox_next(const Mailbox *mailbox)
{
    return mailbox->head < mailbox->queue.count ? mailbox->queue.items[mailbox->head].time : NEVER;
}

/* The request stays valid until the mailbox is next sorted. */
static inline Request *mailbox_take(Mailbox *mailbox)
{
    return &mailbox->queue.items[mailbox->head++];
}
