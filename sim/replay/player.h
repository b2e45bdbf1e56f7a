/* player.h: does to a context what a recorded program did. */
#pragma once

#include "sim/replay/recording.h"
#include "sim/replay/result_check.h"
#include "sim/runtime/process/context.h"

/* Plays all of the recording on a new context, whose lock the caller holds, and adds each result to
 * the verdict. If it cannot, the context stops with the cause. Either way, runtime_finish is next.
 */
void player_play(Context *context, Recording *recording, ResultCheck *check);
