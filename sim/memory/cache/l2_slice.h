/* l2_slice.h: an L2 slice, and the partition that it shares a DRAM channel in. For partition.c. */
#pragma once

#include "sim/memory/cache/cache.h"
#include "sim/memory/dram/dram.h"
#include "sim/memory/network/interconnect.h"

typedef struct l2_slice {
    unsigned id;
    Mailbox *requests, *fills;
    Port service, link;
    Sender sender;
    Cache cache;
    uint32_t last_line; /* that it served */
    uint32_t served;    /* in this phase */
    bool counted;       /* anything, in this sample */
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

/* Serves its first request, now. The DRAM channel must have room. */
void slice_serve(SliceGroup *group, L2Slice *slice);

/* Some sectors of a miss have arrived, from DRAM or from the slice's twin. */
void slice_fill(SliceGroup *group, L2Slice *slice, uint32_t miss, Sectors sectors);

/* A slice's own lines and its copies each count up from 0, so they fill the sets evenly. */
static inline uint32_t set_key(const SliceGroup *group, const L2Slice *slice, LineHome home)
{
    uint32_t own = group->slice_count == 1 ? home.position : home.position / group->slice_count;
    return home.slice == slice->id ? own : ~own;
}
