/* mailbox.h: carries time-stamped messages between units that run on different host threads.
 *
 * In a phase, a thread puts what its units send in an outbox of its own, so sending takes no lock.
 * Between phases, one thread delivers the outboxes to the mailboxes. When a unit next runs, it
 * sorts its new messages into an order that depends only on the simulation: by time, then sender,
 * then the sender's sequence number, then the order of sending.
 */
#pragma once

#include "sim/base/invariant.h"
#include "sim/base/slab.h"
#include "sim/memory/network/request.h"

/* A set of numbered mailboxes, with an outbox for each host thread. */
typedef struct message_switch MessageSwitch;

typedef struct request_list {
    Request *items;
    uint32_t count, capacity;
} RequestList;

typedef struct mailbox {
    RequestList queue; /* sorted, from `head` on */
    uint32_t head;
    bool has_unsorted;
    uint64_t unsorted_since; /* the phase in which the first of those was delivered */
    RequestList *unsorted;   /* delivered and not yet sorted: a list for each outbox */
    Cycle *event_time;       /* when the owner must next run, which delivery brings forward */
    Cycle read_until;        /* the time of the last message taken; kept only for INVARIANT */
} Mailbox;

MessageSwitch *switch_new(Slab *slab, unsigned mailboxes, unsigned workers);
void switch_free(MessageSwitch *hub);
Mailbox *switch_mailbox(MessageSwitch *hub, unsigned number);

/* Sends a copy of the request, and returns it. It arrives at `time`, which must be after the end of
 * the receiver's present phase. */
Request *switch_send(MessageSwitch *hub, unsigned worker, unsigned mailbox, Sender *sender,
                     Cycle time, const Request *request);

/* Moves every outbox's messages to their mailboxes. No unit may be running. */
void switch_deliver(MessageSwitch *hub);

/* Prefetches what switch_sort needs. */
void switch_prefetch(const MessageSwitch *hub, const Mailbox *mailbox);

/* Merges newly delivered messages into the queue. The owner calls it before reading in a phase. */
void switch_sort(MessageSwitch *hub, unsigned worker, Mailbox *mailbox);

/* The time of the first message, or NEVER. */
static inline Cycle mailbox_next(const Mailbox *mailbox)
{
    return mailbox->head < mailbox->queue.count ? mailbox->queue.items[mailbox->head].time : NEVER;
}

/* The request stays valid until the mailbox is next sorted. */
static inline Request *mailbox_take(Mailbox *mailbox)
{
    INVARIANT(mailbox->head < mailbox->queue.count, "a message is taken from an empty mailbox");
    if (INVARIANTS_ARE_CHECKED)
        mailbox->read_until = mailbox_next(mailbox);
    return &mailbox->queue.items[mailbox->head++];
}
