/* copy_engines.h: when copies and memsets run, and for how long.
 *
 * Model: a transfer holds one engine for a fixed latency and then for as long as its bytes take on
 * its path: the host link in one direction, or DRAM. Transfers on one path take turns, and their
 * latencies overlap. Not modelled: contention with kernels for DRAM or for the link.
 */
#pragma once

#include "sim/config/config.h"
#include "sim/stats/recorder.h"

typedef struct copy_engines CopyEngines;

CopyEngines *copy_engines_new(const Config *config);

/* Schedules a transfer as early as possible from `now`. Reads its kind and bytes, and sets its
 * start_cycle and cycles. */
void copy_engines_schedule(CopyEngines *engines, Cycle now, CopyReport *transfer);
