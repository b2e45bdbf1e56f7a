/* compute.h: the operations that are functions of registers alone.
 *
 * Every vector path gives the same bits, and none depends on or changes the calling thread's
 * floating-point environment, provided that it is the default one.
 */
#pragma once

#include "sim/exec/registers.h"
#include "sim/isa/kernel.h"

typedef enum { VECTOR_PLAIN, VECTOR_AVX2, VECTOR_AVX512 } VectorPath;

/* Computes `op` in the lanes of `mask`, which is never empty; the others keep their values. */
typedef void ComputeFn(const Op *op, const Registers *registers, LaneMask mask);

/* The widest path that this processor has. */
VectorPath vector_path_best(void);

/* What an atomic or a reduction leaves in one element of memory that held `old`. `operand` is its
 * value operand, and `swap` the second one of a compare-and-swap. Elements are at most 64 bits. */
typedef uint64_t AtomicFn(uint64_t old, uint64_t operand, uint64_t swap);
