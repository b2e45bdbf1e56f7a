/* trace_player.h: makes the calls of a balar trace on a context. */
#pragma once

#include "sim/replay/result_check.h"
#include "sim/replay/trace.h"
#include "sim/runtime/process/context.h"

/* A SourceReader's function, whose `user` is the trace. It looks only beside the trace. */
GBytes *trace_source(void *trace, const char *path);

/* Like player_play, for a trace. `modules` are the DeviceCodes of the file named `program`; those
 * that are needed are removed from the array. */
void trace_play(Context *context, const Trace *trace, GPtrArray *modules, const char *program,
                ResultCheck *check);
