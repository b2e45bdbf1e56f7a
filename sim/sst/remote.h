/* remote.h: SST, in a process of its own, as the memory system of a context in this one.
 *
 * The two keep the same clock, cycle by cycle while any request is in flight. So whatever can run
 * on a context can run under SST, and needs no simulated CPU there.
 */
#pragma once

#include "sim/runtime/process/context.h"

#define SST_DEFAULT_SYSTEM "default"

typedef struct remote Remote;

/* Checks all that can be checked before SST starts. `system` is its script, or SST_DEFAULT_SYSTEM.
 * `parameters` are KEY=VALUE, or NULL. `libraries` is the folder of the simulator's libraries. */
Remote *remote_new(const char *system, char *const *parameters, const char *libraries,
                   GError **error);

/* Starts SST for a context that has done no work, and whose run folder exists. It changes `config`,
 * which is the context's. If SST ends early, the context is interrupted. */
bool remote_start(Remote *remote, Context *context, Config *config, GError **error);

/* Lets SST reach the context's time and write its statistics. Returns whether SST ended well,
 * and has told the user if not. */
bool remote_finish(Remote *remote);

void remote_free(Remote *remote);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Remote, remote_free)
