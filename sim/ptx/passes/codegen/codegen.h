/* codegen.h: register allocation, the calling convention, and writing out the kernel.
 *
 * A *slot* is one of the registers or predicates that exec keeps for each thread. Their number
 * affects only the simulator's speed: occupancy comes from Kernel.hardware_registers.
 */
#pragma once

#include "sim/ptx/ir/cfg.h"

enum {
    /* A slot's number must fit below the flag bits of an Operand. */
    MAX_SLOTS = OPERAND_NEGATED,
    /* The slots from this one on pass a call's arguments and results. */
    FIRST_CALL_SLOT = REGISTER_SINK + 1,
};

/* Removes each move whose source and destination can share a register. This ends SSA form. */
void coalesce_moves(Routine *routine);

/* Register allocation: gives each value a slot, numbered from `first_register` or
 * `first_predicate`. Returns false if it needs too many. */
bool allocate_slots(Routine *routine, uint32_t first_register, uint32_t first_predicate);

/* Sorts the routines so that each is before its callers, as far as recursion allows, and sets each
 * one's `group`. */
void order_routines(Lowering *lowering);

/* Saves on the stack the values that are live across a call that may enter the routine again. */
void save_around_recursion(Routine *routine);

/* Allocates every routine's slots, and sets the kernel's counts of them and its local memory.
 * Returns false if it needs too many slots. */
bool place_routines(Lowering *lowering, Kernel *kernel);

/* Fills in the kernel's operations, constants, cases and lines. Returns false if there are too
 * many constants. */
bool emit_kernel(Lowering *lowering, Kernel *kernel);
