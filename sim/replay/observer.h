/* observer.h: records what a program does to a context, as `--record` asks.
 *
 * It notes the tasks, what each follows and what the program waits for, and not when they ran. So a
 * replay has the same cycles on the same GPU, and the program's own order on any other. When the
 * program does something that cannot be recorded faithfully, the context stops with the reason.
 */
#pragma once

#include "sim/runtime/process/context.h"

/* Before the context's first call. The recording is completed with its run. */
void observer_attach(Context *context);
