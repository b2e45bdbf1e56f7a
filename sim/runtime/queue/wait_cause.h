/* wait_cause.h: says why a launch or a copy started later than the program queued it. */
#pragma once

#include "sim/stats/report.h"

/* A launch or a copy that has run. */
typedef struct ended_work {
    const char *kind; /* as WaitReport.after_kind; NULL for none */
    uint64_t index;
    uint32_t stream;
    Cycle end;
} EndedWork;

/* For work that became free to start at `ready`, and got a copy engine at `start`. `blocker` is
 * what ended last of all that it depends on. */
static inline WaitReport wait_cause(Cycle queued, Cycle ready, Cycle start, uint32_t stream,
                                    const EndedWork *blocker)
{
    if (start > ready)
        return (WaitReport){"copy_engine", queued, NULL, 0};
    if (ready == queued)
        return (WaitReport){"nothing", queued, NULL, 0};
    if (!blocker->kind || blocker->end != ready)
        return (WaitReport){"host", queued, NULL, 0};
    return (WaitReport){blocker->stream == stream ? "stream" : "other_stream", queued,
                        blocker->kind, blocker->index};
}
