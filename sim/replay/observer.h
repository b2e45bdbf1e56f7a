/* observer.h: records what a program does to a context, as `--record` asks.
 *
 * It records the tasks, their dependencies and what the program waits for, but not when they ran.
 * So a replay has the same cycles on the same GPU, and the program's own order on any other. When
 * the program does something that cannot be recorded faithfully, the context stops with the reason.
 */
#pragma once

#include "sim/runtime/process/context.h"

/* Call this before the context's first CUDA call. The recording is completed when the run ends. */
void observer_attach(Context *context);
