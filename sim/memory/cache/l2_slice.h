/* l2_slice.h: an L2 slice, and the partition that it shares a DRAM channel in. For partition.c. */
#pragma once

#include "sim/base/fifo.h"
#include "sim/memory/cache/cache.h"
#include "sim/memory/dram/dram.h"
#include "sim/memory/partition.h"

typedef struct slice {
    unsigned id;
    Mailbox *requests, *fills;
    Port service, link;
    Sender sender;
    Cache cache;
    uint32_t last_line; /* that it served */
    uint32_t served;    /* in this phase */
    bool counted;       /* anything, in this sample */
    Counts counts;
} Slice;

struct partition {
    const Fabric *fabric;
    const Config *config;
    Ticks request_ticks, sector_ticks, write_ticks, partial_ticks, atomic_ticks, float_atomic_ticks,
        link_ticks;
    uint32_t dirty_ways, gap_ways;
    Dram *dram;
    Fifo arriving; /* DramData, in order of time */
    Cycle now;
    unsigned worker;
    bool channel_counted; /* anything, in the sample just taken */
    unsigned slice_count;
    Slice slices[];
};

/* Serves its first request, now. The DRAM channel must have room. */
void slice_serve(Partition *partition, Slice *slice);

/* Some sectors of a miss have arrived, from DRAM or from the slice's twin. */
void slice_fill(Partition *partition, Slice *slice, uint32_t miss, Sectors sectors);

/* A slice's own lines and its copies each count up from 0, so they fill the sets evenly. */
static inline uint32_t set_key(const Partition *partition, const Slice *slice, Home home)
{
    uint32_t own =
        partition->slice_count == 1 ? home.position : home.position / partition->slice_count;
    return home.slice == slice->id ? own : ~own;
}
