/* translator.h: what the functions that translate one PTX instruction work with.
 *
 * An instruction that is one operation with regular operands needs only its row of opcodes.def.
 * Any other has a row of instructions.def and a Translation, which reads operands, builds
 * instructions with ir.h, and assigns the results:
 *
 *     Words a = read_operand(t, operand(t, 1), TYPE_U32);
 *     Value sum = build_word(&t->builder, FORM(OP_ADD, TYPE_U32), WORDS(a.at[0], a.at[0]));
 *     assign(t, operand(t, 0), TYPE_U32, WORDS(sum));
 *
 * The guard is dealt with already. After an error, these functions return harmless values and
 * nothing that is built gets used, so a translation need not check.
 */
#pragma once

#include "sim/ptx/ir/ir.h"
#include "sim/ptx/syntax/link.h"

enum { MAX_MNEMONIC_WORDS = 24 };

/* An instruction's name, taken apart. */
typedef struct mnemonic {
    const struct instruction_row *instruction;
    Op form;
    const char *words[MAX_MNEMONIC_WORDS]; /* those after the instruction's name, in order */
    unsigned word_count;
    bool has_policy; /* .L2::cache_hint, whose operand is the last and is only a hint */
} Mnemonic;

typedef struct ptx_translator {
    Builder builder;
    const Statement *statement;
    const Mnemonic *mnemonic;
    Op form;                /* the mnemonic's, to change at will */
    unsigned operands_read; /* one past the last operand asked for */
    GError *error;

    /* The kernel. */
    Program *program;
    const Kernel *kernel;
    GHashTable *mnemonics;        /* by their text */
    GHashTable *shared_addresses; /* by Symbol */
    GHashTable *routines;         /* by Function */

    /* The function. */
    const PtxFunction *function;
    uint32_t
        *places; /* by Symbol.place: a first Value, a label's block or an offset in the frame */
    GHashTable *frame_offsets; /* by Symbol, of those in local memory */
    Value link, stack;         /* as they were passed in */
    Value frame, stack_top, carry;
    Instr *tally; /* of the current block, or NULL */
} PtxTranslator;

typedef void InstructionHandler(PtxTranslator *t);

/* A row of instructions.def. */
typedef struct instruction_row {
    const char *name;
    Opcode opcode;
    InstructionHandler *translate;
    const char *detail;
} InstructionRow;

#define translator_fail(t, code, ...)                                                              \
    ptx_fail(&(t)->error, code, (t)->function->symbol->module->ptx.name, (t)->statement->line,     \
             __VA_ARGS__)
#define invalid(t, ...) translator_fail(t, PTX_ERROR_INVALID, __VA_ARGS__)
#define unsupported(t, ...) translator_fail(t, PTX_ERROR_UNSUPPORTED, __VA_ARGS__)

static inline Value literal(PtxTranslator *t, uint32_t bits)
{
    return immediate(t->builder.routine, bits);
}

/* Whether the mnemonic has this dotted word. */
bool has_word(const PtxTranslator *t, const char *word);

/* The basic block that a label starts, or that an operand names. */
BasicBlock *block_of(PtxTranslator *t, const PtxSymbol *label);
BasicBlock *label_block(PtxTranslator *t, const Expr *label);

/* The routine of a function that is called, which will be translated in its turn. */
Routine *routine_of(PtxTranslator *t, PtxFunction *function);

/* Goes on in a new block, after the current one has been ended. */
void continue_in(PtxTranslator *t, BasicBlock *block);
BasicBlock *following_block(PtxTranslator *t);
