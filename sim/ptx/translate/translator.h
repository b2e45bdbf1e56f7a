/* translator.h: the state that is passed to the handler of each PTX instruction.
 *
 * An instruction that is one operation with regular operands needs only its row of opcodes.def.
 * Any other has a row of instructions.def and a handler, which reads operands with operand.h,
 * builds instructions with ir.h, and assigns the results:
 *
 *     Words a = read_operand(t, operand(t, 1), TYPE_U32);
 *     Value sum = build_word(&t->builder, FORM(OP_ADD, TYPE_U32), WORDS(a.at[0], a.at[0]));
 *     assign(t, operand(t, 0), TYPE_U32, WORDS(sum));
 *
 * The caller deals with the instruction's guard. After an error, the helpers return harmless values
 * and nothing that is built gets used, so a handler need not check for errors.
 */
#pragma once

#include "sim/ptx/ir/ir.h"
#include "sim/ptx/syntax/link.h"

enum { MAX_MNEMONIC_WORDS = 24 };

/* An instruction's name, decoded. */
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
    Op form;                /* a copy of the mnemonic's, which a handler may change */
    unsigned operands_read; /* one past the last operand asked for */
    GError *error;

    /* The kernel. */
    Program *program;
    const Kernel *kernel;
    GHashTable *mnemonics;            /* by their text */
    GHashTable *shared_addresses;     /* by PtxSymbol */
    bool shortens_constant_addresses; /* it has moved one to a register of under 64 bits */
    GHashTable *routines;             /* by PtxFunction */

    /* The function. */
    const PtxFunction *function;
    /* By PtxSymbol.local_index: a register's first Value, or the index of a label's basic block. */
    uint32_t *locals;
    GHashTable *frame_offsets; /* by PtxSymbol, for the variables in local memory */
    Value link, stack;         /* the return address and stack pointer, as passed in */
    Value frame, stack_top;    /* the start of this function's frame, and the end of the stack */
    Value carry;               /* the flag that .cc writes and addc reads */
    Instr *tally;              /* the current block's tally, or NULL */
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

/* The routine of a function that is called. A new one is queued for translation. */
Routine *routine_of(PtxTranslator *t, PtxFunction *function);

/* Makes `block` the current one, once the previous one has been ended. */
void continue_in(PtxTranslator *t, BasicBlock *block);

/* A new, empty basic block, which is laid out at the current line. */
BasicBlock *following_block(PtxTranslator *t);
