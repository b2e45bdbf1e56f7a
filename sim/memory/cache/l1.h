/* l1.h: an SM's L1 and constant caches, its miss queue, and its ports to the crossbar.
 *
 * L1 is write-through. Requests leave in order, each when the port is free and the SM has a credit
 * for it, and an answer gives its credit back. That is how a busy L2 or DRAM holds an SM back.
 * A write that leaves gaps in its sectors takes in later ones to them for as long as it waits.
 */
#pragma once

#include "sim/base/fifo.h"
#include "sim/memory/cache/cache.h"
#include "sim/memory/mmu/tlb.h"
#include "sim/memory/network/interconnect.h"
#include "sim/memory/network/port.h"
#include "sim/stats/sample.h"

enum { CONSTANT_WAYS = 4, PARTIAL_WRITE_SLOTS = 128 };

/* Tells the SM that the request with this tag is done. */
typedef void L1DoneFn(void *user, bool has_data, uint32_t tag, Cycle now);

typedef struct l1 {
    const Interconnect *interconnect;
    Mailbox *replies;
    unsigned worker; /* the host thread that is running it */
    Sender sender;
    Port out, in;
    Ticks out_ticks, in_ticks; /* for a sector */
    uint32_t credits[2];       /* for requests answered without data, and with */
    Fifo queue; /* the first `scheduled` know when they leave; the rest wait for credits */
    uint32_t scheduled;
    uint16_t departures; /* from the queue, so far */
    uint32_t lookups;    /* lately: halved in each phase */
    uint32_t last_page;  /* that was found in tlbs[0], plus one */
    Tlb tlbs[2];
    Cache caches[2]; /* by Route */
    SmSample *sample;
    L1DoneFn *done;
    void *user;
    uint16_t last_partial_writes[PARTIAL_WRITE_SLOTS]; /* by line: the `departures` at which a write
                                          is first in the queue */
} L1;

typedef struct l1_lookup {
    Sectors hits;
    bool waits; /* `done` will be called for it */
} L1Lookup;

void l1_init(L1 *l1, const Interconnect *interconnect, unsigned sm, const Replacement *policy,
             const Replacement *constant_policy, SmSample *sample, Cycle *event_time);
void l1_clear(L1 *l1);

/* Empties both caches, and gives L1 what shared memory leaves of their storage. */
void l1_reset(L1 *l1, uint32_t shared_bytes);
void l1_flush_tlbs(L1 *l1);

/* In these three, the request's time is when it reaches the cache. A direct request always
 * ends with a call of `done`, and so does a write, unless it joins another: then the result is
 * false. With `keeps`, L1 holds what is written. */
L1Lookup l1_read(L1 *l1, const Request *request);
bool l1_write(L1 *l1, const Request *request, bool keeps);
void l1_send(L1 *l1, const Request *request);

/* When the miss queue will have room for another instruction; NEVER if that takes an answer. */
Cycle l1_room_at(const L1 *l1);

/* Before it runs in a phase, and after. l1_end returns when it has more to send, or NEVER. */
void l1_begin(L1 *l1, unsigned worker);
Cycle l1_end(L1 *l1, Cycle until);

static inline Cycle l1_next_reply(const L1 *l1)
{
    return MAX(mailbox_next(l1->replies), port_free_at(&l1->in));
}

void l1_take_reply(L1 *l1, Cycle now);
