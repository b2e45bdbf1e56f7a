/* partition.h: one DRAM channel and the L2 slices in front of it.
 *
 * A slice serves its requests in order, and stalls while the channel's queue is full. L2 is
 * write-back, and allocates on a write without fetching; a sector that writes leave incomplete is
 * fetched when it is read or written back. A line whose home is in the other half of
 * L2 is fetched from there and kept as a copy; writes to it go on to its home. Host memory is not
 * cached.
 */
#pragma once

#include "sim/memory/network/interconnect.h"
#include "sim/stats/sample.h"

typedef struct partition Partition;

/* `alarm` is where its next event is kept. */
Partition *partition_new(const Interconnect *interconnect, unsigned channel, Cycle *event_time);
void partition_free(Partition *partition);

/* Runs every event before `until`, and returns the time of the next. */
Cycle partition_run(Partition *partition, unsigned worker, Cycle until);

/* Puts a line in its home slice at once, as a copy does. */
void partition_preload(Partition *partition, uint32_t line, LineHome home);

/* Empties its slices, without writing anything back. */
void partition_flush(Partition *partition);

/* Gives the figures of its slices and its channel; they stand until partition_start_sample. */
const ChannelSample *partition_sample(Partition *partition, Cycle now, const Counts **slices);
void partition_start_sample(Partition *partition);
