/* kernel.h: a kernel, and every function that it can reach, lowered to one flat array.
 *
 * The order of `ops` is how warps reconverge: of a warp's threads, those at the lowest index run
 * first, and threads at the same index merge. So basic blocks are in reverse post-order, each loop
 * is contiguous and before its exits, and a function is before its callers.
 *
 * A call has become a jump, with its arguments in registers or local memory. The stack is ordinary
 * local memory, and grows upwards from address 0.
 *
 * A kernel never changes once lowered, so any thread may read it.
 */
#pragma once

#include "sim/isa/op.h"

#include <glib.h>

/* Shared memory's first bytes belong to the system, from sm_80; variables start after them. */
enum { SYSTEM_SHARED_BYTES = 1024 };

typedef enum {
    CONSTANT_IMMEDIATE,      /* `value` itself */
    CONSTANT_ARGUMENT,       /* the `type` at offset `value` of the launch's arguments */
    CONSTANT_MEMORY,         /* the `type` at address `value` of constant memory */
    CONSTANT_BLOCK_SIZE,     /* %ntid, on axis `value` */
    CONSTANT_GRID_SIZE,      /* %nctaid, on axis `value` */
    CONSTANT_CLUSTER_SIZE,   /* %cluster_nctaid, on axis `value`; %cluster_nctarank for axis 3 */
    CONSTANT_CLUSTER_COUNT,  /* %nclusterid, on axis `value` */
    CONSTANT_HAS_CLUSTERS,   /* %is_explicit_cluster, as 0 or 1 */
    CONSTANT_DYNAMIC_SHARED, /* %dynamic_smem_size, plus `value` */
    CONSTANT_SM_COUNT,       /* %nsmid */
    CONSTANT_WARPS_PER_SM,   /* %nwarpid */
    CONSTANT_GRID_ID,        /* %gridid */
    CONSTANT_ENVREG,         /* %envreg number `value` */
} ConstantKind;

/* A word that is the same for every thread of a launch. */
typedef struct constant {
    ConstantKind kind;
    Type type; /* of at most 32 bits */
    uint64_t value;
} Constant;

/* What tensormap.replace changes. Those from FIELD_BOX_DIM on have a value for each dimension. */
typedef enum {
    FIELD_GLOBAL_ADDRESS,
    FIELD_RANK,
    FIELD_ELEMTYPE,
    FIELD_INTERLEAVE_LAYOUT,
    FIELD_SWIZZLE_MODE,
    FIELD_FILL_MODE,
    FIELD_BOX_DIM,
    FIELD_GLOBAL_DIM,
    FIELD_ELEMENT_STRIDE,
    FIELD_GLOBAL_STRIDE,
} TensorField;

typedef struct switch_case {
    uint32_t key;
    uint32_t target;
} SwitchCase;

/* The text that a kernel's lines are numbered in. */
typedef struct ptx_text {
    const char *name; /* for messages */
    const char *text;
} PtxText;

typedef struct source_position {
    const char *file;
    uint32_t line;
    const struct source_position *inlined_at; /* the call site, or NULL */
} SourcePosition;

/* One PTX instruction of the kernel. Where several share a line of text, each has an entry. */
typedef struct ptx_line {
    const PtxText *ptx;
    uint32_t number;              /* from 1 */
    const SourcePosition *source; /* NULL without -lineinfo */
    /* The index of an operation that runs exactly when this instruction would have, even if the
     * instruction itself was optimised away. It is either an issued operation, whose active lanes
     * are counted whatever its guard says, or a tally. */
    uint32_t counted_by;
    /* In an unrolled loop, one operation may count several iterations of this instruction. Each
     * has an entry of its own, and this is its number, from 0. */
    uint32_t iteration;
} PtxLine;

typedef struct kernel {
    const char *symbol;

    const Op *ops;
    uint32_t op_count;
    uint32_t entry; /* the index of the first operation to run */

    const Constant *constants;
    uint32_t constant_count;
    const SwitchCase *cases;
    const PtxLine *lines;
    uint32_t line_count;

    uint32_t register_count;  /* the registers that `ops` use, the sink included */
    uint32_t predicate_count; /* likewise, with PREDICATE_TRUE and the sink */
    uint32_t argument_bytes;
    /* Registers per thread on the real GPU: LowerOptions.registers, or else an estimate. */
    uint32_t hardware_registers;
    uint32_t shared_start; /* the address of the first shared variable */
    uint32_t shared_bytes; /* of static variables; dynamic shared memory starts right after */
    uint32_t local_bytes;  /* for each thread, along the deepest chain of calls without a cycle */
    uint64_t first_window; /* see window_of */
    bool unbounded_stack;  /* it recurses or calls alloca, so it needs the stack limit too */
} Kernel;

void kernel_free(Kernel *kernel);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Kernel, kernel_free)
