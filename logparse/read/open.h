/* open.h: open a run, whatever wrote it, and follow it as it grows.
 *
 *     g_autoptr(Run) run = run_open(path, NULL, &error);
 *     g_autoptr(Series) ipc = series_new(run, "gpu_ipc", FORM_DEFAULT, &error);
 *
 * run_open() may be called on any thread.
 */
#pragma once

#include "logparse/model/run.h"
#include "logparse/read/log/options.h"

/* Opens a run folder, a GPGPU-Sim folder or output, a log (gzipped or not) or an Nsight Compute
 * CSV. `options` may be NULL. A log that is cut short or damaged opens, with warnings. */
Run *run_open(const char *path, const LogOptions *options, GError **error);

/* Reads what has been written since, and parses no sample twice. Poll it to follow a run.
 * If `generation` has changed afterwards, Metric pointers are still good, but pointers to
 * launches, kernels, copies and counters are not, and any Series or Axis is out of date. */
bool run_refresh(Run *run, GError **error);
