/* diagnose.h: say where a kernel went wrong, and why, in terms of its source. */
#pragma once

#include "sim/exec/fault.h"
#include "sim/exec/warp.h"

#include <inttypes.h>

const char *memory_name(Space space);
/* A lane's threadIdx. */
Dim3 thread_of(const Warp *warp, unsigned lane);

/* Appends an op's source line and its call sites, or its PTX line if there is no line information.
 */
void append_place(GString *text, const Kernel *kernel, const Op *op);

/* The message that diagnose gives for `cause`. The caller frees it. */
char *describe_fault(const Warp *warp, const Step *step, unsigned lane, const char *cause);

/* Records a fault on the warp's core, unless it has one already, and marks `effect` as a fault if
 * that is not NULL. The message is "file:line: cause", then the kernel, block and thread. */
void diagnose(const Warp *warp, const Step *step, unsigned lane, Effect *effect, FaultCode code,
              const char *format, ...) G_GNUC_PRINTF(6, 7);

/* The same, with the whole message given. */
void diagnose_plainly(const Warp *warp, Effect *effect, FaultCode code, const char *message);

/* Reports the deadlock of a warp whose splits are all waiting for each other. */
void diagnose_stuck_warp(const Warp *warp, Effect *effect);

void diagnose_unsupported(const Kernel *kernel, const Op *op, GError **error);

/* Appends where the block's warps are and what they wait for. Consecutive warps in the same state
 * share a line. */
void describe_block(const Block *block, GString *text);
