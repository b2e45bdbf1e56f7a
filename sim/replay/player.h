/* player.h: replays a recording on a context. */
#pragma once

#include "sim/replay/recording.h"
#include "sim/replay/result_check.h"
#include "sim/runtime/process/context.h"

/* Plays the whole recording on a new context, whose lock the caller holds, and compares each result
 * in `check`. On failure, the context stops with the cause. Call runtime_finish next, either
 * way. */
void player_play(Context *context, Recording *recording, ResultCheck *check);
