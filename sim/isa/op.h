/* op.h: one machine-like operation, the form in which exec runs a kernel and sm times it.
 *
 * Values. A register is one 32-bit word in each lane. A 64-bit value is two operands, the low word
 * first, which need not be neighbours; a 128-bit one is four. A narrower result is extended to 32
 * bits (by its sign if its type is signed), and a reader ignores the bits above its own type.
 * Immediates, kernel arguments and the launch's dimensions are all constants (see kernel.h).
 * Any destination may be the same register as any source.
 *
 * Operands keep PTX's order, with vectors flattened and `d|p` as two destinations. Beyond that:
 *
 *   mov                      one word or one predicate; packing 16-bit halves is a prmt
 *   setp                     dst: p, q (the sink if not written)
 *   .cc, addc, subc, madc    the carry is a predicate: last dst if written, last src if read
 *   vadd, vmad, ...          src: a and b as their selectors leave them, c, and VIDEO_ flags;
 *                            `vector` is the 2 or 4 of the name
 *   any memory access        src[0] and src[1] are the address, to which `offset` is added;
 *                            in a window, the sum wraps at 32 bits
 *   cp.async                 src: global address (2), shared address, bytes to read;
 *                            `size` is the bytes to write
 *   cp.async.wait_group      `size` is the number of groups that may stay pending
 *   mbarrier                 src: the address (but for pending_count), then PTX's operands
 *   tex, tld4, suld, ...     src: the object (2), then the coordinates, then the rest
 *   shfl, match.all, elect   dst: d, p (sinks if not written). A member mask is the last src
 *   bar                      src: barrier, thread count (0: the block), then .red's predicate
 *   fence                    also stands after each .acquire access and before each .release one
 *   bra                      goes to `target`
 *   switch                   goes to the case whose key is src[0]: brx, an indirect call, a return
 *   special                  dst[0] gets `special`; clock64 and globaltimer fill dst[1] too
 *   vprintf, malloc, ...     the call's result and arguments
 *   filler                   computes nothing and leaves its dst unchanged, but is timed as if it
 *                            read its src and wrote its dst: one step of a longer machine sequence
 *   tally                    counts the lanes that pass its guard, for PtxLine.counted_by
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { WARP_SIZE = 32, MAX_DESTINATIONS = 8, MAX_SOURCES = 32, MAX_TYPES = 4 };

/* Where the other state spaces appear among generic addresses. A global or constant address is a
 * generic one already. A shared, local or parameter address is a 32-bit offset from its window. */
#define SHARED_WINDOW UINT64_C(0x7fff00000000)
#define LOCAL_WINDOW UINT64_C(0x7ffe00000000)
#define PARAM_WINDOW UINT64_C(0x7ffd00000000)

/* A register's number, or the number of a predicate or a constant with the flag for that kind. */
typedef uint16_t Operand;

enum {
    OPERAND_CONSTANT = 0x8000,
    OPERAND_PREDICATE = 0x4000,
    OPERAND_NEGATED = 0x2000, /* of a predicate that is read */

    REGISTER_SINK = 0, /* takes results that nothing reads */
    PREDICATE_TRUE = OPERAND_PREDICATE | 0,
    PREDICATE_SINK = OPERAND_PREDICATE | 1,
};

/* The last source of a video instruction. */
enum {
    VIDEO_BYTES = 0xf, /* a bit for each byte of the result that is computed */
    VIDEO_NEGATES_PRODUCT = 1 << 4,
    VIDEO_NEGATES_C = 1 << 5,
    VIDEO_PLUS_ONE = 1 << 6,
    VIDEO_SHIFT = 1 << 8, /* times vmad's 7 or 15 */
};

typedef enum {
#define OPCODE(id, ...) OP_##id,
#include "sim/isa/opcodes.def"
#undef OPCODE
    OPCODE_COUNT
} Opcode;

typedef enum {
    TYPE_NONE,
#define TYPE(id, ...) TYPE_##id,
#include "sim/isa/types.def"
#undef TYPE
    TYPE_COUNT
} Type;

typedef enum {
    FAMILY_PREDICATE,
    FAMILY_BITS,
    FAMILY_UNSIGNED,
    FAMILY_SIGNED,
    FAMILY_FLOAT
} TypeFamily;

typedef enum {
#define MODIFIER(id, ...) MOD_##id,
#include "sim/isa/modifiers.def"
#undef MODIFIER
    MODIFIER_COUNT
} Modifier;

/* SPACE_PARAM is a kernel's arguments, read at an address that is not known before the launch. */
typedef enum {
    SPACE_GENERIC,
    SPACE_GLOBAL,
    SPACE_SHARED,
    SPACE_LOCAL,
    SPACE_CONST,
    SPACE_PARAM
} Space;

/* The special registers that differ within a launch. */
typedef enum {
    SPECIAL_TID_X,
    SPECIAL_TID_Y,
    SPECIAL_TID_Z,
    SPECIAL_CTAID_X,
    SPECIAL_CTAID_Y,
    SPECIAL_CTAID_Z,
    SPECIAL_LANEID,
    SPECIAL_WARPID,
    SPECIAL_SMID,
    SPECIAL_LANEMASK_EQ,
    SPECIAL_LANEMASK_LE,
    SPECIAL_LANEMASK_LT,
    SPECIAL_LANEMASK_GE,
    SPECIAL_LANEMASK_GT,
    SPECIAL_CLOCK,
    SPECIAL_GLOBALTIMER,
} Special;

/* What issues the operation. Each operation is one machine instruction, but for UNIT_NONE. */
typedef enum {
    /* Part of the next issued operation of its basic block, which waits for the sources of both
     * and writes the destinations of both. Only for a function of registers, a filler or a tally;
     * and only tallies may end a block without such an operation after them. */
    UNIT_NONE,
    UNIT_ALU,      /* integer add, logic, shift, compare, select, minimum, move */
    UNIT_FP32,     /* float add and multiply */
    UNIT_IMAD,     /* integer multiply, dot product */
    UNIT_FP16,     /* half and bfloat16 */
    UNIT_FP64,     /* double */
    UNIT_SFU,      /* transcendentals, conversions, bit counts */
    UNIT_UNIFORM,  /* the scalar data path: values that a whole warp shares */
    UNIT_SPECIAL,  /* reading a special register */
    UNIT_TENSOR,   /* matrix multiply */
    UNIT_LSU,      /* memory, textures, shuffles */
    UNIT_CONSTANT, /* a load through the constant cache */
    UNIT_CONTROL,  /* branches, barriers, fences, convergence */
    UNIT_COUNT
} Unit;

typedef struct op {
    Opcode opcode : 8;
    Unit unit : 8;
    Operand guard; /* PREDICATE_TRUE if it has none */
    uint8_t dst_count, src_count;
    Operand dst[MAX_DESTINATIONS];
    Operand src[MAX_SOURCES];

    uint8_t types[MAX_TYPES]; /* each a Type, in the order written */
    Space space : 8;
    Special special : 8;
    bool aggregated;  /* an atomic that the hardware does once, on behalf of all its lanes */
    uint8_t vector;   /* elements that each lane moves: 1, or the N of .vN */
    uint16_t m, n, k; /* a matrix operation's shape */
    uint32_t size;
    int32_t offset;
    uint32_t target;                 /* an index of Kernel.ops */
    uint32_t first_case, case_count; /* a range of Kernel.cases */
    uint32_t flops;                  /* for each thread; a multiply-add is two */
    uint32_t line;                   /* an index of Kernel.lines */
    uint64_t modifiers[(MODIFIER_COUNT + 63) / 64];
} Op;

static inline bool op_has(const Op *op, Modifier modifier)
{
    return op->modifiers[modifier / 64] >> modifier % 64 & 1;
}

static inline bool operand_is_constant(Operand operand)
{
    return operand & OPERAND_CONSTANT;
}

static inline bool operand_is_predicate(Operand operand)
{
    return (operand & (OPERAND_CONSTANT | OPERAND_PREDICATE)) == OPERAND_PREDICATE;
}

static inline unsigned constant_index(Operand operand)
{
    return operand & (OPERAND_CONSTANT - 1);
}

static inline unsigned predicate_index(Operand operand)
{
    return operand & (OPERAND_NEGATED - 1);
}

static inline unsigned type_bits(Type type)
{
    static const uint8_t bits_of[] = {
#define TYPE(id, text, bits, family) [TYPE_##id] = (bits),
#include "sim/isa/types.def"
#undef TYPE
    };
    return bits_of[type];
}

static inline TypeFamily type_family(Type type)
{
    static const TypeFamily family_of[] = {
#define TYPE(id, text, bits, family) [TYPE_##id] = FAMILY_##family,
#include "sim/isa/types.def"
#undef TYPE
    };
    return family_of[type];
}
