/* simplify.c: one walk down the dominator tree that does copy propagation, constant folding
 * (fold.c), peephole rewrites (rewrite.c) and common subexpression elimination. */
#include "sim/ptx/passes/optimize/fold.h"
#include "sim/ptx/passes/optimize/optimize.h"

#include <string.h>

typedef struct simplifier {
    Routine *routine;
    GArray *replacements; /* by a value's index: what replaces it, or NO_VALUE */
    GHashTable *computed; /* the latest Instr of each form and sources */
    /* For each state space, a version number that changes whenever its contents may have. A load
     * keeps the version that it read in its `mark`. */
    uint32_t versions[SPACE_PARAM + 1];
} Simplifier;

/* A polynomial hash. The multipliers are arbitrary primes. */
static unsigned hash_computation(const void *key)
{
    const Instr *instr = key;
    unsigned hash = instr->op.opcode * 31 + instr->op.special;
    for (unsigned i = 0; i < instr->src_count; i++)
        hash = hash * 1000003 + instr->src[i];
    return hash + instr->op.offset;
}

static gboolean same_computation(const void *first, const void *second)
{
    const Instr *a = first, *b = second;
    return a->op.opcode == b->op.opcode && a->dst_count == b->dst_count &&
           a->src_count == b->src_count && a->op.special == b->op.special &&
           a->op.vector == b->op.vector && a->op.space == b->op.space &&
           a->op.offset == b->op.offset &&
           memcmp(a->op.types, b->op.types, sizeof a->op.types) == 0 &&
           memcmp(a->op.modifiers, b->op.modifiers, sizeof a->op.modifiers) == 0 &&
           memcmp(a->src, b->src, a->src_count * sizeof(Value)) == 0;
}

static void replace_sources(const Simplifier *s, Instr *instr)
{
    FOR_EACH_SOURCE (source, instr) {
        uint32_t index = value_index(*source);
        Value replacement = is_register(*source) && index < s->replacements->len
                                ? g_array_index(s->replacements, Value, index)
                                : NO_VALUE;
        if (replacement != NO_VALUE)
            /* XOR, because two negations of a predicate cancel. */
            *source = replacement ^ (*source & VALUE_NEGATED);
    }
}

static void replace_results(Simplifier *s, Instr *instr, const Value *values)
{
    g_array_set_size(s->replacements, s->routine->values->len);
    for (unsigned i = 0; i < instr->dst_count; i++)
        g_array_index(s->replacements, Value, value_index(instr->dst[i])) = values[i];
    instr_remove(instr);
}

static void note_write(Simplifier *s, Space written)
{
    for (Space space = 0; space <= SPACE_PARAM; space++)
        s->versions[space] +=
            space == written || space == SPACE_GENERIC || written == SPACE_GENERIC;
}

/* Whether an identical instruction with the same `mark` gives the same result. It also sets that
 * mark, and notes any write to memory. */
static bool can_be_reused(Simplifier *s, Instr *instr)
{
    const Op *op = &instr->op;
    SideEffect effect = instr_effect(instr);
    if (effect != EFFECT_NONE && effect != EFFECT_READ)
        note_write(s, op->opcode == OP_ST ? op->space : SPACE_GENERIC);
    /* no store changes what .nc reads */
    Space space = op_has(op, MOD_NC) ? SPACE_CONST : op->space;
    instr->mark = effect == EFFECT_READ ? s->versions[space] : 0;
    if (effect == EFFECT_READ)
        return op->opcode == OP_LD && !op_has(op, MOD_CG) && !op_has(op, MOD_CS) &&
               !op_has(op, MOD_CA) && !op_has(op, MOD_LU);
    return instr->dst_count > 0 && op->opcode != OP_MOV && effect == EFFECT_NONE;
}

/* Returns the next instruction to simplify. */
static Instr *simplify_instr(Simplifier *s, Instr *instr)
{
    replace_sources(s, instr);
    do {
        Words known = fold_instr(s->routine, instr);
        if (known.count > 0) {
            replace_results(s, instr, known.at);
            return instr->next;
        }
    } while (rewrite_instr(s->routine, instr));

    if (can_be_reused(s, instr)) {
        const Instr *earlier = g_hash_table_lookup(s->computed, instr);
        if (earlier && earlier->mark == instr->mark && dominates(earlier->block, instr->block))
            replace_results(s, instr, earlier->dst);
        else
            g_hash_table_add(s->computed, instr);
    }
    return instr->next;
}

void simplify(Routine *routine)
{
    g_autoptr(GArray) replacements = g_array_new(false, true, sizeof(Value));
    g_autoptr(GHashTable) computed = g_hash_table_new(hash_computation, same_computation);
    Simplifier s = {.routine = routine, .replacements = replacements, .computed = computed};
    g_autofree BasicBlock **order = cfg_dominator_order(routine);
    for (uint32_t i = 0; i < routine->blocks->len; i++) {
        note_write(&s, SPACE_GENERIC);
        for (Instr *instr = order[i]->first; instr;)
            instr = simplify_instr(&s, instr);
    }
}

/* Turns a 64-bit operation into the 32-bit one that gives its low word, if there is one. */
static void drop_high_word(Routine *routine, Instr *instr)
{
    const Value *src = instr->src;
    Opcode opcode = instr->op.opcode;
    Op form = FORM(opcode, opcode == OP_SHL ? TYPE_B32 : TYPE_S32);
    if (opcode == OP_MUL || opcode == OP_MAD)
        form = with(form, MOD_LO);

    bool is_64 = is_integer_op(instr, opcode, 64);
    if (is_64 && (opcode == OP_ADD || opcode == OP_SUB || opcode == OP_MUL || opcode == OP_SHL))
        instr_rewrite(routine, instr, form, WORDS(src[0], src[2]));
    else if (is_64 && opcode == OP_MAD)
        instr_rewrite(routine, instr, form, WORDS(src[0], src[2], src[4]));
    else if (is_wide_op(instr, OP_MUL))
        instr_rewrite(routine, instr, form, WORDS(src[0], src[1]));
    else if (is_wide_op(instr, OP_MAD))
        instr_rewrite(routine, instr, form, WORDS(src[0], src[1], src[2]));
    else
        return;
    instr->dst_count = 1;
}

static bool is_unused(const Routine *routine, const Instr *instr, unsigned first)
{
    for (unsigned i = first; i < instr->dst_count; i++)
        if (value_info(routine, instr->dst[i])->uses > 0)
            return false;
    return true;
}

static void add_uses(Routine *routine, Instr *instr, int change)
{
    FOR_EACH_SOURCE (source, instr)
        if (is_register(*source))
            value_info(routine, *source)->uses += change;
}

static void narrow_instr(Routine *routine, Instr *instr)
{
    const Op *op = &instr->op;
    if (op->opcode == OP_ATOM && !op_has(op, MOD_CAS) && !op_has(op, MOD_EXCH) &&
        !op_has(op, MOD_ACQUIRE) && !op_has(op, MOD_ACQ_REL) && is_unused(routine, instr, 0)) {
        instr->op.opcode = OP_RED;
        instr->dst_count = 0;
    } else if (instr->dst_count > 0 && instr_effect(instr) == EFFECT_NONE) {
        add_uses(routine, instr, -1);
        if (is_unused(routine, instr, 0)) {
            instr_remove(instr);
            return;
        }
        if (instr->dst_count == 2 && is_unused(routine, instr, 1))
            drop_high_word(routine, instr);
        add_uses(routine, instr, +1);
    }
}

void narrow_results(Routine *routine)
{
    count_uses(routine);
    for (uint32_t b = routine->blocks->len; b-- > 0;)
        for (Instr *instr = block_at(routine, b)->last; instr; instr = instr->prev)
            narrow_instr(routine, instr);
}
