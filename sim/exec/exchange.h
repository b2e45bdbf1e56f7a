/* exchange.h: the collectives that pass values between the lanes of a warp. */
#pragma once

#include "sim/exec/sync_group.h"

/* Computes a shuffle, vote, match, reduction or election, once all its members have arrived. */
void exchange(const Registers *registers, const SyncGroup *group);
