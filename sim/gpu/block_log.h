/* block_log.h: reports the blocks that end, in an order that only simulated time decides. */
#pragma once

#include "sim/gpu/launch.h"

typedef struct block_log BlockLog;

/* `recorder` may be NULL. */
BlockLog *block_log_new(Recorder *recorder);
void block_log_free(BlockLog *log);

/* Adds the block to its launch's summary, and keeps its row until block_log_flush. */
void block_log_add(BlockLog *log, unsigned sm, const FinishedBlock *block);

/* Call this when every block that ends before some cycle has been added, and no other. */
void block_log_flush(BlockLog *log);
