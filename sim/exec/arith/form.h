/* form.h: the rows that say which routine computes which forms of an instruction.
 *
 * To add an instruction, state its meaning with a template from lanewise.h and add a row to the
 * table at the end of the same file:
 *
 *     BINARY(add_saturated, s32, s32, s32, clamp_s32((s64)a + b));
 *     FORM(ADD, T(S32), add_saturated, .needs = {M(SAT)}),
 *
 * Common forms go in sim/exec/vector, which is compiled once for each vector path, and rare ones in
 * sim/exec/arith. The first row that matches is used, and the vector tables are searched first.
 * A new file's table is listed in sim/exec/decode/tables.def.
 */
#pragma once

#include "sim/exec/compute.h"

typedef uint64_t TypeSet; /* a bit for each Type */
typedef uint64_t
    ModifierSet; /* a bit for each of the first 64 Modifiers: all that arithmetic has */

static_assert(TYPE_COUNT <= 8 * sizeof(TypeSet), "a TypeSet has a bit for each type");
static_assert(sizeof(ModifierSet) == sizeof((Op *)NULL)->modifiers[0],
              "a ModifierSet is compared with the first word of Op.modifiers");

#define T(type) (UINT64_C(1) << TYPE_##type)
#define M(modifier) (UINT64_C(1) << MOD_##modifier)

#define INT16 (T(B16) | T(U16) | T(S16))
#define INT32 (T(B32) | T(U32) | T(S32))
#define INT64 (T(B64) | T(U64) | T(S64))
#define ANY16 (INT16 | T(F16) | T(BF16))
#define ANY32 (INT32 | T(F32) | T(F16X2) | T(BF16X2))
#define ANY64 (INT64 | T(F64))
#define HALVES (T(F16) | T(F16X2))
#define BFLOATS (T(BF16) | T(BF16X2))

#define DIRECTED (M(RZ) | M(RM) | M(RP))
#define ROUNDING (M(RN) | DIRECTED)
#define INTEGER_ROUNDING (M(RNI) | M(RZI) | M(RMI) | M(RPI))
#define BOOLEAN (M(AND) | M(OR) | M(XOR))

typedef struct form {
    Opcode opcode;
    TypeSet types;        /* the first type written */
    TypeSet second_types; /* the second, for an instruction that has one */
    ModifierSet needs[2]; /* exactly one from each set that is not empty */
    ModifierSet allows;   /* and any of these */
    ComputeFn *routine;
    /* Destinations, '=', then sources: 'r' for a word and 'p' for a predicate. A '*' stands for
     * the predicates that modifiers add. A routine NAME has its pattern in NAME_operands. */
    const char *operands;
} Form;

#define FORM(id, first_types, name, ...)                                                           \
    {                                                                                              \
        .opcode = OP_##id, .types = (first_types), .routine = name, .operands = name##_operands,   \
        __VA_ARGS__                                                                                \
    }
#define CONVERSION(to, from, name, ...) FORM(CVT, to, name, .second_types = (from), __VA_ARGS__)
#define END_OF_FORMS                                                                               \
    {                                                                                              \
        .routine = NULL                                                                            \
    }

/* The name that an object of sim/exec/vector has in the path being compiled. */
#define IN_THIS_PATH(name) PASTE(name, VECTOR_PATH)
#define PASTE(a, b) PASTE_EXPANDED(a, b)
#define PASTE_EXPANDED(a, b) a##_##b

/* An array of one such object for each VectorPath. */
#ifdef __x86_64__
#define IN_EACH_PATH(name) name##_plain, name##_avx2, name##_avx512
#else
#define IN_EACH_PATH(name) name##_plain, name##_plain, name##_plain
#endif

static inline bool op_has_any(const Op *op, ModifierSet modifiers)
{
    return op->modifiers[0] & modifiers;
}
