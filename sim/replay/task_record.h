/* task_record.h: a task as a record, and the rows of a copy as plain data. */
#pragma once

#include "sim/replay/recording_writer.h"
#include "sim/runtime/queue/timeline.h"

/* Fills in a cleared record but for its `task` and `module`. False for work that has no record. */
bool task_to_record(const Context *context, const QueuedTask *task, RecordingWriter *writer,
                    Record *record);

/* Fills in a cleared record but for its `module`. */
void module_to_record(const Context *context, const Module *module, RecordingWriter *writer,
                      Record *record);

/* One end of a transfer, row after row. It may point into the region itself. */
GBytes *region_bytes(CopyRegion region, Extent extent);
