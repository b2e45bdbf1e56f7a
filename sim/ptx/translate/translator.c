/* translator.c: the basic blocks and routines that translated instructions go into. */
#include "sim/ptx/translate/translator.h"

#include "sim/ptx/ir/cfg.h"

enum { MAX_ROUTINES = 4096 };

bool has_word(const PtxTranslator *t, const char *word)
{
    for (unsigned i = 0; i < t->mnemonic->word_count; i++)
        if (g_str_equal(t->mnemonic->words[i], word))
            return true;
    return false;
}

BasicBlock *following_block(PtxTranslator *t)
{
    return block_new(t->builder.routine, t->builder.line);
}

void continue_in(PtxTranslator *t, BasicBlock *block)
{
    t->builder.block = block;
    t->tally = NULL;
}

BasicBlock *block_of(PtxTranslator *t, const PtxSymbol *label)
{
    if (t->locals[label->local_index] == 0)
        t->locals[label->local_index] = following_block(t)->index;
    return block_at(t->builder.routine, t->locals[label->local_index]);
}

BasicBlock *label_block(PtxTranslator *t, const Expr *label)
{
    if (label->symbol && label->symbol->kind == SYMBOL_LABEL)
        return block_of(t, label->symbol);
    invalid(t, "%s needs a label", t->statement->mnemonic);
    return t->builder.block;
}

Routine *routine_of(PtxTranslator *t, PtxFunction *function)
{
    Routine *routine = g_hash_table_lookup(t->routines, function);
    if (!routine) {
        routine = routine_new(t->builder.routine->lowering, function);
        routine->address = (uint32_t)function->symbol->variable.address;
        g_hash_table_insert(t->routines, function, routine);
        if (g_hash_table_size(t->routines) > MAX_ROUTINES)
            unsupported(t, "the kernel reaches more than %d functions", MAX_ROUTINES);
    }
    return routine;
}
