/* agenda.h: the timed events of an SM's asynchronous units, in a binary heap.
 *
 * Events of one cycle are ordered by who made them and by their number there, never by when the
 * host added them. So those that come from other SMs can be added between any two phases.
 */
#pragma once

#include "sim/exec/warp.h"
#include "sim/stats/counters.h"

typedef enum {
    AGENDA_TIME_LIMIT, /* of the try_wait of the warp in slot `number` */
    AGENDA_TMA_SEND,   /* the TMA can send more requests */
    AGENDA_TMA_DONE,   /* its job `number` has landed, or has read its source */
    AGENDA_ARRIVAL,    /* of `message` from another SM; without one, of part of a multicast */
    AGENDA_DELIVERY,   /* of `message`, now that it has passed the SM's ports */
    AGENDA_REPLY,      /* `message` is back, for the PendingLoad `number` */
} AgendaKind;

typedef struct agenda_event {
    Cycle time;
    uint64_t order;
    AgendaKind kind;
    uint32_t number;
    uint16_t from, to; /* SMs */
    uint32_t busy;     /* the Ticks for which it occupies the port that receives it */
    uint32_t grid;     /* Grid.id, which with `cluster` and its rank says whom a message is for */
    uint64_t cluster;
    Message *message; /* which the event owns */
} AgendaEvent;

/* An agenda is a GArray of AgendaEvent. */
void agenda_add(GArray *agenda, const AgendaEvent *event);
AgendaEvent agenda_take(GArray *agenda);

static inline Cycle agenda_next(const GArray *agenda)
{
    return agenda->len ? g_array_index(agenda, AgendaEvent, 0).time : NEVER;
}

/* Drops the events of an agenda, or of any other array of them. */
void agenda_empty(GArray *agenda);
