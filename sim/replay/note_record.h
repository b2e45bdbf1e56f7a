/* note_record.h: the host log's notes as records, and back.
 *
 * A note takes no time and must not move a replay's timeline, so its time is kept as an offset from
 * where the records before it leave that. The offset is 0 unless the program polled, has several
 * threads, or let the GPU run in the background. So on another GPU, a note moves with the work.
 */
#pragma once

#include "sim/replay/record.h"
#include "sim/runtime/process/host_log.h"

/* `position` is the timeline's cycle in a replay, and `log` has all the notes before this one. */
Record note_to_record(const HostNote *note, Cycle position, const HostLog *log);

/* Adds the record's note to the log, if it is one. */
void note_play(const Record *record, Cycle position, HostLog *log);
