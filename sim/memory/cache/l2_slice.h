/* l2_slice.h: one slice of L2, which serves its requests in order.
 *
 * L2 is write-back, and allocates on a write without fetching. The words that writes leave
 * unwritten in a sector are its gaps; such a sector is fetched when it is read or written back. A
 * line whose home is in the other partition is fetched from there and kept as a copy, and writes to
 * it go on to its home. Host memory is not cached.
 */
#pragma once

#include "sim/base/fifo.h"
#include "sim/memory/cache/cache.h"
#include "sim/memory/dram/dram.h"
#include "sim/memory/network/interconnect.h"

/* A span in which a slice had a request to serve, but DRAM's queue had no room. */
typedef struct blockage {
    Cycle start, end;
} Blockage;

typedef struct l2_slice {
    unsigned id;
    Mailbox *requests, *fills;
    Port service, link; /* its own pipeline, and its link to its twin */
    Sender sender;
    Cache cache;
    uint32_t last_line;   /* the line of its last request */
    uint32_t served;      /* requests in this phase, to guide host prefetching */
    bool counted;         /* whether `counts` has anything in this sample */
    Fifo blockages;       /* those that a waiting request may have been through */
    Cycle blocked_cycles; /* their total length */
    Counts counts;
} L2Slice;

/* What the slices in front of one DRAM channel share. */
typedef struct slice_group {
    const Interconnect *interconnect;
    const Config *config;
    /* The l2.* options of the same names, as times for which a slice or its link is busy. */
    Ticks request_ticks, sector_ticks, write_ticks, partial_ticks, atomic_ticks, float_atomic_ticks,
        link_ticks;
    uint32_t dirty_ways, gap_ways; /* the most lines of a set that may be dirty, and have gaps */
    Dram *dram;
    Cycle now;
    unsigned worker; /* the host thread that is running them */
    unsigned slice_count;
} SliceGroup;

/* Serves the slice's first request, at the group's `now`. The DRAM channel must have room. */
void slice_serve(SliceGroup *group, L2Slice *slice);

/* Notes that some sectors of an MSHR have arrived, from DRAM or from the slice's twin, and replies
 * to the requests that waited for them. */
void slice_fill(SliceGroup *group, L2Slice *slice, uint32_t mshr, Sectors sectors, bool from_dram);

/* The key that chooses a line's set. A slice's own lines count up from 0 and its copies down from
 * the top, so both fill the sets evenly. */
static inline uint32_t set_key(const SliceGroup *group, const L2Slice *slice, LineHome home)
{
    uint32_t own = group->slice_count == 1 ? home.position : home.position / group->slice_count;
    return home.slice == slice->id ? own : ~own;
}
