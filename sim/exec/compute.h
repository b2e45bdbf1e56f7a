/* compute.h: the types of the functions that compute on registers alone, and of atomic operations.
 *
 * A vector path is the host instruction set that sim/exec/vector was compiled for. Every path gives
 * the same bits. Each needs the calling thread's floating-point environment to be the default one,
 * and leaves it so.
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
