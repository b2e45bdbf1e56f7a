/* constants.c: the instructions that bring constants to where the hardware can use them. Exec reads
 * any constant directly, so these are all fillers.
 *
 * An instruction can hold one constant; any other has to be in a register. An immediate is held as
 * it is. So is a word of a constant bank before sm_90, but from then on it must first be loaded to
 * a uniform register (ULDC), if not to an ordinary one (LDC). A double is held only if its low word
 * is zero.
 */
#include "sim/ptx/passes/machine/filler.h"
#include "sim/ptx/passes/machine/machine.h"

enum { SCARCE_REGISTERS = 30 };

/* Where a constant has been brought. */
typedef struct constant_copy {
    Value value; /* the word that was asked for. The other of its pair is kept only briefly */
    const BasicBlock *block;
    bool in_register;
    Value loaded; /* the result of an LDC that its block may still have to wait for, or NO_VALUE */
} ConstantCopy;

typedef struct constant_placer {
    Routine *routine;
    Arena arena;
    GHashTable *copies; /* the latest Copy of each constant, or pair of them */
    bool is_hopper;
} ConstantPlacer;

static BasicBlock *outside_loops(BasicBlock *block)
{
    while (block->loop)
        block = block->loop->dominator;
    return block;
}

/* One load brings both words of an aligned pair in a constant bank. */
static void *copy_key(ConstantPlacer *p, Value value)
{
    Constant constant = *constant_of(p->routine, value);
    if (constant.kind == CONSTANT_MEMORY || constant.kind == CONSTANT_ARGUMENT)
        value =
            constant_value(p->routine, (Constant){constant.kind, TYPE_B32, constant.value & ~7ULL});
    return GUINT_TO_POINTER(value);
}

/* Whether a copy is made outside loops, and serves all the blocks that it dominates. There are too
 * few registers to do that for any but the launch's constants, or when ptxas has run short. */
static bool is_kept(const ConstantPlacer *p, const Instr *instr, ConstantKind kind,
                    bool in_register)
{
    const BasicBlock *loop = instr->block->loop;
    if (kind == CONSTANT_MEMORY || kind == CONSTANT_IMMEDIATE)
        return false;
    return !loop || !in_register ||
           (p->routine->lowering->options->registers < SCARCE_REGISTERS &&
            dominates(instr->block, loop->latch));
}

/* An immediate lasts for the rest of a loop's turn. */
static bool reaches(const ConstantPlacer *p, const ConstantCopy *copy, const BasicBlock *block,
                    Value value, bool keeps)
{
    bool lasts = keeps ? copy->value == value || block->loop
                       : constant_of(p->routine, value)->kind == CONSTANT_IMMEDIATE &&
                             block->loop && copy->block->loop == block->loop;
    return lasts ? dominates(copy->block, block) : copy->block == block;
}

static void bring(ConstantPlacer *p, Instr *instr, Value value, bool in_register)
{
    ConstantKind kind = constant_of(p->routine, value)->kind;
    void *key = copy_key(p, value);
    ConstantCopy *copy = g_hash_table_lookup(p->copies, key);
    bool keeps = is_kept(p, instr, kind, in_register);
    if (!copy || (in_register && !copy->in_register) ||
        !reaches(p, copy, instr->block, value, keeps)) {
        Builder builder =
            builder_ahead(p->routine, keeps ? outside_loops(instr->block) : instr->block, instr);
        Unit unit = !in_register                                 ? UNIT_UNIFORM
                    : kind != CONSTANT_IMMEDIATE && p->is_hopper ? UNIT_CONSTANT
                                                                 : UNIT_ALU;
        copy = ARENA_NEW(&p->arena, ConstantCopy, 1);
        *copy = (ConstantCopy){value, builder.block, in_register, NO_VALUE};
        if (unit == UNIT_CONSTANT && builder.block == instr->block)
            copy->loaded = new_word(p->routine);
        build_filler(&builder, unit, copy->loaded ? WORDS(copy->loaded) : NO_WORDS, NO_WORDS);
        g_hash_table_insert(p->copies, key, copy);
    }
    if (copy->loaded != NO_VALUE)
        wait_for(p->routine, instr, copy->loaded);
    copy->loaded = NO_VALUE;
}

/* Whether source `index` is the second word of a value that is all constant. */
static bool is_high_word(const Routine *routine, const Instr *instr, unsigned index)
{
    bool has_pairs = type_bits(instr->op.types[0]) == 64 || op_has(&instr->op, MOD_WIDE);
    if (index < 2 && has_address(instr))
        has_pairs = true;
    else if (index < 2 && op_has(&instr->op, MOD_WIDE))
        has_pairs = false;
    const Constant *constant = constant_of(routine, instr->src[index]);
    return has_pairs && index % 2 == 1 && instr->src[index - 1] & VALUE_CONSTANT &&
           (constant->kind != CONSTANT_IMMEDIATE ||
            !is_immediate(routine, instr->src[index - 1], 0));
}

/* The sources whose immediates are fields of their own, rather than operands. */
static bool has_field_for(const Routine *routine, const Instr *instr, unsigned index)
{
    uint32_t bits;
    switch (instr->op.opcode) {
    case OP_ST:
    case OP_LD:
    case OP_ATOM:
    case OP_RED:
        /* ATOMS.POPC.INC counts threads. */
        return instr->op.space != SPACE_GLOBAL &&
               (index < 2 ||
                (instr->op.opcode == OP_RED && is_immediate(routine, instr->src[index], 1)));
    case OP_MAD: /* LEA's distance */
        return index == 1 && !op_has(&instr->op, MOD_WIDE) &&
               get_immediate(routine, instr->src[1], &bits) && (bits & (bits - 1)) == 0;
    case OP_SHL:
    case OP_SHR:
        return instr->fused && index == instr->src_count - 1;
    case OP_LOP3:
        return index == 3;
    case OP_BFE:
    case OP_BFI:
        return true;
    default:
        return instr_effect(instr) != EFFECT_NONE && instr->op.opcode != OP_MMA;
    }
}

/* Brings both words of a double that is in registers or too long to hold. */
static bool bring_double(ConstantPlacer *p, Instr *instr, unsigned index, bool has_room)
{
    Type type = instr->op.types[instr->op.opcode == OP_CVT];
    uint64_t bits;
    if (type != TYPE_F64 || index % 2 != 0 || index + 1 >= instr->src_count ||
        !get_immediates(p->routine, instr->src + index, 2, &bits) || bits == 0 ||
        (has_room && (uint32_t)bits == 0))
        return false;
    for (unsigned word = 0; word < 2; word++)
        bring(p, instr, instr->src[index + word], !has_room);
    return true;
}

/* Immediates come first, since they have the better claim to the one place. */
static void place_operands(ConstantPlacer *p, Instr *instr)
{
    bool has_room = instr_effect(instr) == EFFECT_NONE;
    for (unsigned round = 0; round < 2; round++)
        for (unsigned i = 0; i < instr->src_count; i++) {
            const Constant *constant = constant_of(p->routine, instr->src[i]);
            bool is_literal = constant && constant->kind == CONSTANT_IMMEDIATE;
            if (round == 0 && bring_double(p, instr, i, has_room)) {
                has_room = false;
                i++;
                continue;
            }
            if (!constant || is_literal != (round == 0) || is_high_word(p->routine, instr, i) ||
                (is_literal && (constant->value == 0 || has_field_for(p->routine, instr, i))))
                continue;
            if (!has_room || (!is_literal && p->is_hopper))
                bring(p, instr, instr->src[i], !has_room);
            has_room = false;
        }
}

/* From sm_80, global accesses need a descriptor. It is loaded once, ahead of them all. */
static void place_descriptor(Routine *routine)
{
    Instr *first = NULL;
    BasicBlock *place = NULL;
    FOR_EACH_BLOCK (block, routine)
        FOR_EACH_INSTR (instr, block) {
            Space space = instr->op.space;
            if (!has_address(instr) || (space != SPACE_GLOBAL && space != SPACE_GENERIC))
                continue;
            first = first ? first : instr;
            for (place = place ? place : block; !dominates(place, block);)
                place = place->dominator;
        }
    if (first) {
        Builder builder = builder_ahead(routine, outside_loops(place), first);
        build_steps(&builder, "u", NO_WORDS);
    }
}

/* From sm_90, a shared address holds its block's place in the cluster. That is found wherever an
 * address is computed, unless a dominator has it: a block's `mark` says so. Each variable has a
 * base of its own. */
static void place_shared_bases(Routine *routine)
{
    uint32_t variables = routine->lowering->shared_variables;
    g_autofree Instr **users = g_new0(Instr *, routine->blocks->len);
    FOR_EACH_BLOCK (block, routine)
        FOR_EACH_INSTR (instr, block) {
            if (!has_address(instr) || instr->op.space != SPACE_SHARED)
                continue;
            const Instr *address = definition_of(routine, instr->src[0]);
            Instr **user = &users[outside_loops(address ? address->block : block)->index];
            *user = *user ? *user : instr;
        }
    FOR_EACH_BLOCK (block, routine) {
        block->mark = block->dominator && block->dominator->mark;
        if (block->mark || !users[block->index])
            continue;
        Builder builder = builder_ahead(routine, block, users[block->index]);
        build_steps(&builder, "x", NO_WORDS);
        for (; variables > 1; variables--)
            build_steps(&builder, "uu", NO_WORDS);
        build_steps(&builder, "uu", NO_WORDS);
        block->mark = true;
    }
}

void place_constants(Routine *routine, bool is_kernel)
{
    g_autoptr(GHashTable) copies = g_hash_table_new(NULL, NULL);
    ConstantPlacer p = {.routine = routine,
                        .copies = copies,
                        .is_hopper = routine->lowering->options->compute_capability >= 90};
    g_autofree BasicBlock **order = cfg_dominator_order(routine);
    if (is_kernel) { /* the stack pointer */
        Builder top = builder_before(routine, order[0]->first);
        build_filler(&top, p.is_hopper ? UNIT_CONSTANT : UNIT_ALU, NO_WORDS, NO_WORDS);
    }
    for (uint32_t i = 0; i < routine->blocks->len; i++)
        FOR_EACH_INSTR (instr, order[i])
            if (instr->op.opcode != OP_MOV && instr->op.opcode < OP_CALL)
                place_operands(&p, instr);
    if (routine->lowering->options->compute_capability >= 80)
        place_descriptor(routine);
    if (p.is_hopper)
        place_shared_bases(routine);
    arena_clear(&p.arena);
}
