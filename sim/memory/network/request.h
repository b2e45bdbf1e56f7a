/* request.h: a message about one cache line, on its way from an SM and back. */
#pragma once

#include "sim/stats/launch_counters.h"

#include <stdbool.h>

enum {
    SECTOR_BYTES = 32,
    SECTOR_WORDS = 8,
    LINE_SECTORS = 4,
    LINE_BYTES = SECTOR_BYTES * LINE_SECTORS
};

/* A bit for each sector of a line. */
typedef uint8_t Sectors;
enum { ALL_SECTORS = (1 << LINE_SECTORS) - 1 };

typedef enum {
    REQUEST_READ,
    REQUEST_ATOMIC,
    REQUEST_WRITE,     /* answered without data */
    REQUEST_REDUCTION, /* likewise */
} RequestKind;

/* Where in the SM the answer to a read goes. */
typedef enum { ROUTE_L1, ROUTE_CONSTANT, ROUTE_DIRECT, ROUTE_CODE } Route;

/* The operation that caused something. */
typedef struct request_origin {
    LaunchCounters *counters;
    uint32_t op;
} __attribute__((packed, aligned(4))) RequestOrigin;

/* Where its page was found. */
typedef enum { TRANSLATED_BY_SM, TRANSLATED_BY_MMU, TRANSLATED_BY_WALK } PageSource;

/* Kept small, since it is copied at every hop. */
typedef struct request {
    /* Requests reach a unit in the order of these three. */
    Cycle time;
    uint16_t sender, sequence;

    uint16_t sm : 13;
    bool is_float : 1; /* an atomic's type */
    PageSource translation : 2;
    RequestKind kind : 2;
    Route route : 2;
    Sectors sectors : 4;
    bool forwarded : 1; /* by the other half of L2 */
    bool streaming : 1; /* its line should be the first to be evicted */
    bool partial : 1;   /* a write that may not cover its sectors */
    /* An atomic's operations beyond the first on each address; or, of a forwarded read, the sectors
     * that the SM wanted. */
    uint8_t repeats : 5;

    RequestOrigin site;
    uint32_t line; /* the physical address, divided by LINE_BYTES */
    union {
        uint32_t tag; /* tells the asker what the answer is for */
        struct {
            uint16_t slot; /* of the warp that a write or a reduction answers to */
            uint16_t gaps; /* words of a write's sectors that it leaves out */
        };
    };
    /* The low bits of the cycles at which it was issued, left L1 and was served by L2. */
    uint32_t issued, left_l1, served;
} Request;

/* A sender's number and its count of messages, which break ties in time. */
typedef struct sender {
    uint16_t id, sent;
} Sender;

static inline unsigned sector_count(Sectors sectors)
{
    return (unsigned)__builtin_popcount(sectors);
}

static inline bool reply_has_data(const Request *request)
{
    return request->kind == REQUEST_READ || request->kind == REQUEST_ATOMIC;
}

static inline CounterShard *site_shard(RequestOrigin site, unsigned worker)
{
    return &site.counters->shards[worker];
}

static inline CounterSink site_sink(RequestOrigin site, unsigned worker, Counts *unit)
{
    return (CounterSink){unit, &site_shard(site, worker)->rows[site.op]};
}
