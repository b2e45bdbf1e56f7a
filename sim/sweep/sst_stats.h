/* sst_stats.h: the statistics that SST wrote during a run, in lines such as
 *
 *      l2_3.CacheHits : Accumulator : Sum.u64 = 7; SumSQ.u64 = 7; Count.u64 = 7;
 */
#pragma once

#include "sim/base/json.h"

/* {"l2_3.CacheHits": {"Sum.u64": 7, ...}}; empty if the run has no such file. Of a statistic that
 * was written several times, the last counts. */
json_t *sst_stats_read(const char *run, GError **error);

/* Each statistic's sum, added up over components that differ only in their number:
 * {"l2.CacheHits": 31}. NULL if there are none. */
json_t *sst_stats_sum(json_t *stats);
