/* diagnose.h: say where a kernel went wrong, and why, in terms of its source. */
#pragma once

#include "sim/exec/fault.h"
#include "sim/exec/warp.h"

#include <inttypes.h>

const char *memory_name(Space space);
Dim3 thread_of(const Warp *warp, unsigned lane);

/* The message that diagnose gives for `cause`. The caller frees it. */
char *describe_fault(const Warp *warp, const Step *step, unsigned lane, const char *cause);

/* Gives the warp's core a fault, unless it has one, and makes that the effect if there is one. The
 * message is "file:line: cause", then the kernel, block and thread. */
void diagnose(const Warp *warp, const Step *step, unsigned lane, Effect *effect, FaultCode code,
              const char *format, ...) G_GNUC_PRINTF(6, 7);

/* The same, with the whole message given. */
void diagnose_plainly(const Warp *warp, Effect *effect, FaultCode code, const char *message);

/* All the warp's lanes are waiting for each other. */
void diagnose_stuck_warp(const Warp *warp, Effect *effect);

void diagnose_unsupported(const Kernel *kernel, const Op *op, GError **error);

/* Appends a line for each group of the block's warps that are at one place for one reason. */
void describe_block(const Block *block, GString *text);
