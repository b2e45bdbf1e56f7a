/* sst_process.h: runs SST as a child process, to be the memory system of a context in this one.
 *
 * The two keep the same clock, and synchronise in every cycle while a request is in flight. So
 * anything that can run on a context can run under SST, with no simulated CPU there.
 */
#pragma once

#include "sim/runtime/process/context.h"

#define SST_DEFAULT_SYSTEM "default"

typedef struct sst_process SstProcess;

/* Checks all that can be checked before SST starts. `system` is its script, or SST_DEFAULT_SYSTEM.
 * `parameters` are KEY=VALUE, or NULL. `libraries` is the folder of the simulator's libraries. */
SstProcess *sst_process_new(const char *system, char *const *parameters, const char *libraries,
                            GError **error);

/* Starts SST for a context that has done no work, and whose run folder exists. It changes `config`,
 * which is the context's. If SST ends early, the context is interrupted. */
bool sst_process_start(SstProcess *process, Context *context, Config *config, GError **error);

/* Lets SST reach the context's time and write its statistics. Returns whether SST ended well,
 * and has told the user if not. */
bool sst_process_finish(SstProcess *process);

void sst_process_free(SstProcess *process);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SstProcess, sst_process_free)
