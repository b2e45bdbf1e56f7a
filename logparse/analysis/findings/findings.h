/* findings.h: where a kernel loses time, and what each cure is worth.
 *
 * Each finding comes from a rule over counters and times that applies to any kernel. A rule whose
 * data the run lacks stays silent.
 */
#pragma once

#include "logparse/analysis/findings/finding.h"
#include "logparse/analysis/kernel/kernel_stats.h"

/* The Findings, largest gain first, and then notes; never none. For all kernels together they are
 * the run's own (run_findings.h). They live no longer than `stats`. */
GPtrArray *findings_new(const KernelStats *stats);
