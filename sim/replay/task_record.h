/* task_record.h: converts tasks and modules to records, and a copy's rows to plain data. */
#pragma once

#include "sim/replay/recording_writer.h"
#include "sim/runtime/queue/timeline.h"

/* Fills in a cleared record, except for its `task` and `module`. False for a kind of work that
 * recordings do not have. */
bool task_to_record(const Context *context, const QueuedTask *task, RecordingWriter *writer,
                    Record *record);

/* Fills in a cleared record, except for its `module`. */
void module_to_record(const Context *context, const Module *module, RecordingWriter *writer,
                      Record *record);

/* The bytes of one end of a transfer, with its rows back to back. They may point into the region
 * itself. */
GBytes *region_bytes(CopyRegion region, Extent extent);
