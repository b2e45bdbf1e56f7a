/* launch_counters.h: one launch's counter table, with a row for each operation of its kernel.
 *
 * Every host thread counts into a shard of its own, so counting takes no lock, and only sums over
 * the shards mean anything. Each event is counted twice: for the operation that caused it, and for
 * the unit where it happened. The first gives the launch's totals and lines.csv, and the second
 * gives the interval log.
 */
#pragma once

#include "sim/stats/counters.h"

#include <assert.h>
#include <stdalign.h>

typedef struct counter_shard {
    alignas(64) Counts *rows; /* one for each operation */
    int64_t in_flight;        /* memory requests that this thread made, less those it finished */
    Cycle last_activity;      /* when it last finished one */
} CounterShard;

static_assert(sizeof(CounterShard) == 64, "each shard has a host cache line to itself");

typedef struct launch_counters {
    uint32_t op_count, shard_count;
    CounterShard shards[];
} LaunchCounters;

/* The two places where an event is counted: its unit's sample, and its operation's row. */
typedef struct counter_sink {
    Counts *unit, *row;
} CounterSink;

LaunchCounters *launch_counters_new(uint32_t op_count, uint32_t shard_count);
void launch_counters_free(LaunchCounters *counters);

/* Adds one operation's counts, from every shard, to `sum`. */
void launch_counters_sum_op(const LaunchCounters *counters, uint32_t op, Counts *sum);

/* When the launch's last memory request finished, or NEVER while it has requests in flight. */
Cycle launch_counters_idle_since(const LaunchCounters *counters);

static inline void count_event(CounterSink sink, Counter counter, uint64_t amount)
{
    sink.unit->of[counter] += amount;
    sink.row->of[counter] += amount;
}

static inline void shard_finish_request(CounterShard *shard, Cycle now)
{
    shard->in_flight--;
    if (now > shard->last_activity)
        shard->last_activity = now;
}
