/* exchange.h: the collectives that pass values between the lanes of a warp. */
#pragma once

#include "sim/exec/sync_group.h"

/* Computes a shuffle, vote, match, reduction or election, once all its members have arrived. */
void exchange(const Registers *registers, const SyncGroup *group);

/* The lane whose value a shuffle gives to `lane`, or -1 if that is outside its segment. */
int shuffle_source(const Op *op, const Registers *registers, unsigned lane);
