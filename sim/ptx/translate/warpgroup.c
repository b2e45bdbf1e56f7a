/* warpgroup.c: translates the instructions of a warpgroup, wgmma and setmaxnreg. */
#include "sim/isa/wgmma.h"
#include "sim/ptx/translate/handlers.h"
#include "sim/ptx/translate/operand.h"

enum { A_WORDS = 4, LEAST_REGISTERS = 24, MOST_REGISTERS = 256, REGISTER_STEP = 8 };

static bool is_float8(Type type)
{
    return type == TYPE_E4M3 || type == TYPE_E5M2;
}

static bool is_byte(Type type)
{
    return type == TYPE_U8 || type == TYPE_S8;
}

static bool has_wgmma_types(const Op *form)
{
    Type d = form->types[0], a = form->types[1], b = form->types[2];
    if (is_float8(a) || a == TYPE_F16)
        return (d == TYPE_F32 || d == TYPE_F16) && (a == b || (is_float8(a) && is_float8(b)));
    if (a == TYPE_BF16 || a == TYPE_TF32)
        return d == TYPE_F32 && a == b;
    if (a == TYPE_B1)
        return d == TYPE_S32 && a == b && op_has(form, MOD_AND) && !op_has(form, MOD_SPARSE);
    return d == TYPE_S32 && is_byte(a) && is_byte(b);
}

static bool check_form(PtxTranslator *t)
{
    const Op *form = &t->form;
    if (!has_wgmma_types(form))
        return invalid(t, "%s cannot have these types", t->statement->mnemonic);
    if (form->m != WGMMA_ROWS || form->n % 8 != 0 || form->n > WGMMA_MAX_COLUMNS ||
        form->k * type_bits(form->types[1]) != 8 * wgmma_b_line_bytes(form))
        return invalid(t, "%s has a shape that does not suit its type", t->statement->mnemonic);
    return true;
}

static bool check_capability(PtxTranslator *t)
{
    uint32_t capability = t->builder.routine->lowering->options->compute_capability;
    return capability == 90 ||
           unsupported(t, "%s needs a GPU of compute capability 9.0, and this one's is %u.%u",
                       t->statement->mnemonic, capability / 10, capability % 10);
}

/* Reads an immediate that must be `off` or `on`, and returns whether it is `on`. */
static bool read_switch(PtxTranslator *t, unsigned index, int off, int on)
{
    int value = (int)read_literal(t, operand(t, index));
    if (value != off && value != on)
        invalid(t, "operand %u of %s must be %d or %d", index + 1, t->statement->mnemonic, off, on);
    return value == on;
}

/* The immediates that follow scale-d, from operand `index` on. */
static uint32_t read_flags(PtxTranslator *t, unsigned index, bool a_in_registers)
{
    Type type = t->form.types[1];
    uint32_t flags = a_in_registers ? WGMMA_A_IN_REGISTERS : 0;
    if (type_family(type) != FAMILY_FLOAT)
        return flags;
    for (unsigned factor = 0; factor < 2; factor++)
        flags ^= read_switch(t, index++, 1, -1) ? WGMMA_NEGATES : 0;
    if (type_bits(type) != 16)
        return flags;
    if (!a_in_registers)
        flags |= read_switch(t, index++, 0, 1) ? WGMMA_TRANSPOSES_A : 0;
    return flags | (read_switch(t, index, 0, 1) ? WGMMA_TRANSPOSES_B : 0);
}

/* The sources but for C. It also sets the form's flags. */
static Words read_factors(PtxTranslator *t)
{
    const Expr *a = operand(t, 1);
    bool a_in_registers = element_count(a) > 1;
    if (a_in_registers && element_count(a) != A_WORDS)
        invalid(t, "%s needs %d registers for A", t->statement->mnemonic, A_WORDS);
    if (element_count(operand(t, 2)) != 1)
        invalid(t, "%s needs a descriptor for B", t->statement->mnemonic);

    unsigned index = 3;
    Value metadata = literal(t, 0);
    if (op_has(&t->form, MOD_SPARSE)) {
        metadata = read_scalar(t, operand(t, index++), TYPE_B32);
        if (read_switch(t, index++, 0, 1))
            t->form.size |= WGMMA_SECOND_PAIR;
        if (t->form.size && type_bits(t->form.types[1]) == 8)
            invalid(t, "the sparsity selector of %s must be 0", t->statement->mnemonic);
    }
    Words src = WORDS(read_scalar(t, operand(t, index), TYPE_PRED), metadata);
    append(t, &src, read_operand(t, operand(t, 2), TYPE_B64));
    append(t, &src, read_operand(t, a, a_in_registers ? TYPE_B32 : TYPE_B64));
    t->form.size |= read_flags(t, index + 1, a_in_registers);
    return src;
}

void translate_wgmma(PtxTranslator *t)
{
    if (!check_capability(t) || !check_form(t))
        return;
    const Expr *sums = operand(t, 0);
    unsigned count = wgmma_accumulators(&t->form), i = 0;
    if (sums->kind != EXPR_VECTOR || sums->count != count)
        invalid(t, "%s needs %u accumulators", t->statement->mnemonic, count);
    Words factors = read_factors(t);
    if (t->error)
        return;

    Routine *routine = t->builder.routine;
    Instr *instr = instr_new(routine, t->form, count, factors.count + count);
    memcpy(instr->src, factors.at, factors.count * sizeof(Value));
    /* Where C is not added, the accumulators' old values need not be kept alive. */
    bool adds = factors.at[WGMMA_ADDS] != VALUE_FALSE;
    for (const Expr *sum = sums->first; sum; sum = sum->next, i++) {
        instr->src[factors.count + i] = adds ? read_scalar(t, sum, TYPE_B32) : literal(t, 0);
        instr->dst[i] = new_word(routine);
    }
    instr_insert(&t->builder, instr);
    i = 0;
    for (const Expr *sum = sums->first; sum; sum = sum->next, i++)
        assign(t, sum, TYPE_B32, WORDS(instr->dst[i]));
}

/* wgmma.fence, commit_group and wait_group. */
void translate_wgmma_order(PtxTranslator *t)
{
    if (t->form.opcode == OP_WGMMA_WAIT_GROUP)
        t->form.size = read_literal(t, operand(t, 0));
    if (check_capability(t))
        build(&t->builder, t->form, NO_WORDS, NO_WORDS);
}

/* The registers that a thread starts with if the kernel's launch bounds say so, or else 0. */
static uint32_t bounded_registers(const Lowering *lowering)
{
    enum { REGISTER_FILE = 65536, WARPGROUP_THREADS = WARPGROUP_WARPS * WARP_SIZE };
    const Entry *entry = lowering->entry;
    if (entry->max_registers)
        return entry->max_registers;
    const uint32_t *required = entry->required_threads;
    uint64_t threads =
        entry->max_threads ? entry->max_threads : (uint64_t)required[0] * required[1] * required[2];
    if (threads == 0 || entry->min_blocks == 0)
        return lowering->options->max_registers;
    uint64_t warpgroups =
        (entry->min_blocks * ((threads + WARP_SIZE - 1) / WARP_SIZE) + WARPGROUP_WARPS - 1) /
        WARPGROUP_WARPS;
    return MIN(REGISTER_FILE / WARPGROUP_THREADS / warpgroups, MOST_REGISTERS) / REGISTER_STEP *
           REGISTER_STEP;
}

/* ptxas ignores setmaxnreg unless the kernel starts with a number of registers that it was told. */
void translate_set_registers(PtxTranslator *t)
{
    uint32_t count = read_literal(t, operand(t, 0));
    if (count < LEAST_REGISTERS || count > MOST_REGISTERS || count % REGISTER_STEP != 0)
        invalid(t, "%s needs a multiple of %d from %d to %d", t->statement->mnemonic, REGISTER_STEP,
                LEAST_REGISTERS, MOST_REGISTERS);
    if (op_has(&t->form, MOD_INC) == op_has(&t->form, MOD_DEC))
        invalid(t, "%s needs .inc or .dec", t->statement->mnemonic);
    if (!check_capability(t))
        return;

    Lowering *lowering = t->builder.routine->lowering;
    uint32_t bound = bounded_registers(lowering), actual = lowering->options->registers;
    if (bound == 0 ||
        (actual && (actual + REGISTER_STEP - 1) / REGISTER_STEP * REGISTER_STEP != bound))
        return;
    lowering->entry_registers = bound;
    lowering->most_registers = MAX(lowering->most_registers, count);
    t->form.size = count;
    build(&t->builder, t->form, NO_WORDS, NO_WORDS);
}
