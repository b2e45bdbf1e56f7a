/* tma.h: the timing of an SM's tensor memory accelerator (TMA), which performs bulk copies.
 *
 * It serves copies in order, and turns each into a request for each line of each row. These go
 * straight to L2 through L1's miss queue, so they share its credits and ports with the warps' own
 * accesses. The TMA yields to those: it sends only while the queue is short. A tensor map that is
 * not among the latest ones used must be fetched first.
 */
#pragma once

#include "sim/exec/async/bulk_copy.h"
#include "sim/memory/cache/l1.h"

/* A reply's tag has this bit if it is for a job, whose number is in the other bits. */
#define TMA_TAG (UINT32_C(1) << 31)

enum { TMA_CACHED_MAPS = 32 };

typedef struct tma_job {
    BulkCopy *copy; /* NULL in a job that is over */
    RequestOrigin origin;
    uint8_t slot;          /* of the warp that issued it */
    uint32_t group;        /* that warp's bulk group */
    Cycle issued, start;   /* when it may send its first request */
    uint32_t span, offset; /* the next byte to ask for */
    uint32_t outstanding;  /* replies */
    uint32_t replies;      /* so far */
    uint32_t forwarded;    /* bytes that the other blocks of a multicast have had */
    bool is_sent;
} TmaJob;

typedef struct tma {
    const Config *config;
    L1 *l1;
    Port *banks; /* of shared memory */
    Port requests, copies;
    Pool jobs;
    Fifo queue; /* the numbers of the jobs that are not yet sent */
    struct {
        uint64_t address;
        uint32_t grid;
        Cycle ready;
    } maps[TMA_CACHED_MAPS];
    uint32_t maps_fetched;
} Tma;

/* What one call of tma_send did for the first job of the queue. */
typedef struct tma_progress {
    uint32_t job;
    uint32_t writes; /* each one's reply has the warp's slot as its tag */
    Cycle sent;      /* when its last request leaves the SM; NEVER if there are more */
    Cycle next;      /* when to call again; NEVER if the queue is empty */
} TmaProgress;

Tma tma_of(L1 *l1, Port *banks);
void tma_clear(Tma *tma);

static inline TmaJob *tma_job(const Tma *tma, uint32_t number)
{
    return pool_item(&tma->jobs, number);
}

/* Queues a job whose first five fields are set, and which owns its copy. `grid` is the Grid.id of
 * its launch. Returns when to call tma_send, or NEVER if that is planned already. */
Cycle tma_add(Tma *tma, TmaJob job, uint32_t grid);

TmaProgress tma_send(Tma *tma, Cycle now);

/* Notes a reply to a job, and returns whether that was its last. */
bool tma_note_reply(Tma *tma, uint32_t number, Cycle now);

/* Frees a job and its copy. */
void tma_finish(Tma *tma, uint32_t number);
