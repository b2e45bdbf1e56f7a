/* runtime.h: the life of a context: its start, its resets and the end of its run. */
#pragma once

#include "sim/runtime/process/context.h"

/* The context keeps `settings`, and lasts as long as the process. */
Context *runtime_start(const Settings *settings, GError **error);

/* As cudaDeviceReset: the program's memory, streams and so on go, and so does a sticky error. The
 * clock and the run go on. */
Status runtime_reset(Context *context);

Status runtime_get_limit(const Context *context, Limit limit, size_t *value);
Status runtime_set_limit(Context *context, Limit limit, size_t value);

/* Runs what is still queued unless the context has stopped, completes the run folder, and prints
 * the closing table. `stop` is set afterwards if anything failed. The context is not used again. */
void runtime_finish(Context *context);

/* The exit status of a run that this error stopped: 2 if the input is at fault, and else 1. */
int runtime_exit_status(const GError *error);
