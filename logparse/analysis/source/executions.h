/* executions.h: how often each PTX line ran in a stretch of time, from CFLog. */
#pragma once

#include "logparse/model/run.h"

/* CFLog's counts on all SMs over the samples that overlap the cycles `from` to `to`, as doubles
 * indexed by PTX line. NULL if the run has no CFLog. */
GArray *executions_between(const Run *run, double from, double to);
