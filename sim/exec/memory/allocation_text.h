/* allocation_text.h: describe an allocation in a message, with the calls that made and freed it. */
#pragma once

#include "sim/exec/address_space.h"

#include <glib.h>

/* Appends "4 bytes into a buffer of 1024 bytes at 0x...", for an address in the allocation. */
void append_place_in(GString *text, const Allocation *allocation, uint64_t address);

/* Appends an indented line for the call that allocated it, and one for the call that freed it, if
 * they are known. That takes some milliseconds. */
void append_history(GString *text, const Allocation *allocation);
