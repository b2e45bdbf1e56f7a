/* contract.c: floating-point contraction. It turns a multiply and an add into one fma exactly where
 * ptxas does, since that changes the rounding.
 *
 * Neither may name a rounding mode, and both must be in one basic block and agree on .ftz. A
 * product is fused into all its uses or none. An add of two products fuses one that has no other
 * use, or else the first.
 */
#include "sim/ptx/ir/match.h"
#include "sim/ptx/passes/optimize/optimize.h"

/* In this pass, a multiply's `mark` counts the adds that can still fuse it. */

static bool is_unrounded(const Instr *instr, Opcode opcode)
{
    const Op *op = &instr->op;
    return op->opcode == opcode && is_float(op->types[0]) && !op_has(op, MOD_RN) &&
           !op_has(op, MOD_RZ) && !op_has(op, MOD_RM) && !op_has(op, MOD_RP);
}

/* Here a guarded instruction has a basic block of its own, but to ptxas it has not. This sets each
 * block's `mark` to the index of the first of the blocks that ptxas sees as one. */
static void find_ptxas_blocks(Routine *routine)
{
    FOR_EACH_BLOCK (block, routine) {
        bool continues = block->was_guarded;
        for (uint32_t i = 0; i < block->predecessor_count && block->predecessor_count == 2; i++)
            continues |= block->predecessors[i]->was_guarded;
        block->mark = continues ? block->dominator->mark : block->index;
    }
}

typedef struct product_term {
    Instr *product; /* or NULL */
    bool is_negated;
} ProductTerm;

static ProductTerm find_term(const Routine *routine, const Instr *sum, unsigned side)
{
    unsigned words = sum->dst_count;
    ProductTerm term = {definition_of_words(routine, sum->src + side * words, words),
                        side == 1 && sum->op.opcode == OP_SUB};
    const Instr *negation = term.product;
    if (negation && negation->op.opcode == OP_NEG && negation->op.types[0] == sum->op.types[0] &&
        value_info(routine, negation->dst[0])->uses == 1)
        term = (ProductTerm){definition_of_words(routine, negation->src, words), !term.is_negated};

    const Instr *product = term.product;
    bool fits = product && is_unrounded(product, OP_MUL) && !op_has(&product->op, MOD_SAT) &&
                product->op.types[0] == sum->op.types[0] &&
                product->block->mark == sum->block->mark &&
                op_has(&product->op, MOD_FTZ) == op_has(&sum->op, MOD_FTZ);
    return fits ? term : (ProductTerm){0};
}

static Words operand_of(const Builder *builder, const Instr *instr, unsigned side, bool negate)
{
    const Value *first = instr->src + side * instr->dst_count;
    Words words = instr->dst_count == 1 ? WORDS(first[0]) : WORDS(first[0], first[1]);
    Op negation = FORM(OP_NEG, instr->op.types[0]);
    if (!negate)
        return words;
    return words.count == 1 ? WORDS(build_word(builder, negation, words))
                            : build_pair(builder, negation, words);
}

static void fuse_term(Routine *routine, Instr *sum, unsigned side, ProductTerm term)
{
    Builder builder = builder_before(routine, sum);
    Words parts[] = {operand_of(&builder, term.product, 0, term.is_negated),
                     operand_of(&builder, term.product, 1, false),
                     operand_of(&builder, sum, 1 - side, side == 0 && sum->op.opcode == OP_SUB)};
    Words src = NO_WORDS;
    for (unsigned i = 0; i < G_N_ELEMENTS(parts); i++)
        for (unsigned w = 0; w < parts[i].count; w++)
            src.at[src.count++] = parts[i].at[w];
    Op form = with(sum->op, MOD_RN);
    form.opcode = OP_FMA;
    instr_rewrite(routine, sum, form, src);
}

static void contract_sum(Routine *routine, Instr *sum, uint32_t most_uses)
{
    ProductTerm terms[] = {find_term(routine, sum, 0), find_term(routine, sum, 1)};
    for (unsigned side = 0; side < 2 && terms[0].product != terms[1].product; side++) {
        const Instr *product = terms[side].product;
        uint32_t uses = product ? value_info(routine, product->dst[0])->uses : 0;
        if (!product || uses > most_uses || product->mark != uses)
            continue;
        if (terms[1 - side].product)
            terms[1 - side].product->mark = 0;
        fuse_term(routine, sum, side, terms[side]);
        return;
    }
}

static bool is_sum(const Instr *instr)
{
    return is_unrounded(instr, OP_ADD) || is_unrounded(instr, OP_SUB);
}

void contract_multiplies(Routine *routine)
{
    count_uses(routine);
    find_ptxas_blocks(routine);
    g_autoptr(GPtrArray) sums = g_ptr_array_new();
    FOR_EACH_BLOCK (block, routine)
        FOR_EACH_INSTR (instr, block) {
            instr->mark = 0;
            if (is_sum(instr))
                g_ptr_array_add(sums, instr);
        }
    for (unsigned i = 0; i < sums->len; i++) {
        Instr *first = find_term(routine, sums->pdata[i], 0).product;
        Instr *second = find_term(routine, sums->pdata[i], 1).product;
        if (first && first != second)
            first->mark++;
        if (second && first != second)
            second->mark++;
    }
    for (unsigned i = 0; i < sums->len; i++)
        contract_sum(routine, sums->pdata[i], 1);
    for (unsigned i = 0; i < sums->len; i++)
        if (is_sum(sums->pdata[i]))
            contract_sum(routine, sums->pdata[i], UINT32_MAX);
}
