/* blocks_csv.h: a run folder's record of where and when each block ran. */
#pragma once

#include "logparse/model/run.h"

typedef struct block_record {
    unsigned launch, index[3], sm;
    double start_cycle, end_cycle, warp_instructions;
    char main_stall[24];         /* a stall counter's name, without "stall_" */
    double last_warp_cycles;     /* how long its last warp ran after the others had ended */
    unsigned last_warp_ptx_line; /* where that warp spent most of its time */
} BlockRecord;

enum { ALL_LAUNCHES = -1 };

/* The BlockRecords of one launch or of ALL_LAUNCHES, in the order in which they ended. Fails if the
 * run has none, or the file is malformed. */
GArray *blocks_csv_read(const Run *run, int launch, GError **error);
