/* direct.c: build a trial's operation from its name, and run it a warp at a time. */
#include "tests/instructions/direct.h"

#include "sim/exec/arith/atomic.h"
#include "sim/exec/decode/bind.h"

/* A slot is a register and the predicate of the same number. */
enum { FIRST_SLOT = 2, SLOT_COUNT = FIRST_SLOT + MAX_DESTINATIONS + MAX_SOURCES };

static const char *const opcode_names[] = {
#define OPCODE(id, name, ...) name,
#include "sim/isa/opcodes.def"
#undef OPCODE
};

static const char *const modifier_names[] = {
#define MODIFIER(id, text) text,
#include "sim/isa/modifiers.def"
#undef MODIFIER
};

static unsigned index_of(const char *name, const char *const *names, unsigned count)
{
    unsigned index = 0;
    while (index < count && !g_str_equal(name, names[index]))
        index++;
    return index;
}

static void add_modifier(Op *op, Modifier modifier)
{
    op->modifiers[modifier / 64] |= UINT64_C(1) << modifier % 64;
}

static Op parse_name(const char *name)
{
    g_auto(GStrv) words = g_strsplit(name, ".", 0);
    Op op = {.opcode = index_of(words[0], opcode_names, OPCODE_COUNT), .space = SPACE_GLOBAL};
    unsigned type_count = 0;
    for (char **word = words + 1; *word; word++) {
        Modifier modifier = index_of(*word, modifier_names, MODIFIER_COUNT);
        if (trial_type_named(*word)) {
            op.types[type_count++] = trial_type_named(*word);
        } else if (modifier < MODIFIER_COUNT) {
            add_modifier(&op, modifier);
        } else if (g_str_equal(*word, "pack")) {
            op.opcode = OP_CVT_PACK;
        } else if (g_str_equal(*word, "shared")) {
            op.space = SPACE_SHARED;
        } else if (**word == 'm') {
            char *rest = *word;
            op.m = g_ascii_strtoull(rest + 1, &rest, 10);
            op.n = g_ascii_strtoull(rest + 1, &rest, 10);
            op.k = *rest ? g_ascii_strtoull(rest + 1, NULL, 10) : 0;
        }
    }
    if (strstr(name, ".col.row"))
        add_modifier(&op, MOD_TRANS);
    return op;
}

bool trial_is_direct(const Trial *trial)
{
    return !g_str_has_prefix(trial->name, "wmma.") && trial->name[0] != 'v' &&
           !g_str_equal(trial->name, "mov.b64");
}

static bool is_predicate(const Argument *argument)
{
    return argument->type == TYPE_PRED || argument->role == ROLE_CARRY;
}

Op trial_op(const Trial *trial, bool in_place)
{
    Op op = parse_name(trial->name);
    Operand slot = FIRST_SLOT;
    for (unsigned i = 0; i < trial->argument_count; i++) {
        const Argument *argument = &trial->arguments[i];
        if (in_place && i == trial->destination_count)
            slot = FIRST_SLOT;
        for (unsigned word = 0; word < MAX(argument_words(argument), 1); word++) {
            Operand operand = slot++ | (is_predicate(argument) ? OPERAND_PREDICATE : 0);
            if (i < trial->destination_count)
                op.dst[op.dst_count++] = operand;
            else
                op.src[op.src_count++] = operand;
        }
    }
    if (op.opcode == OP_SETP && op.dst_count == 1)
        op.dst[op.dst_count++] = PREDICATE_SINK;
    return op;
}

static void load_sources(const Trial *trial, const Registers *registers, unsigned slot,
                         const uint32_t *input)
{
    for (unsigned i = trial->destination_count; i < trial->argument_count; i++) {
        const Argument *argument = &trial->arguments[i];
        for (unsigned word = 0; word < MAX(argument_words(argument), 1); word++, slot++) {
            registers->predicates[slot] = 0;
            for (unsigned lane = 0; lane < WARP_SIZE; lane++) {
                uint32_t value =
                    argument->role == ROLE_IMMEDIATE ? (uint32_t)argument->number : *input++;
                registers->words[slot].lane[lane] = value;
                registers->predicates[slot] |= (value & 1) << lane;
            }
        }
    }
}

static void store_results(const Trial *trial, const Registers *registers, uint32_t *output)
{
    unsigned slot = FIRST_SLOT;
    for (const Argument *argument = trial->arguments;
         argument < trial->arguments + trial->destination_count; argument++) {
        uint32_t kept = register_bits(trial, argument) == 16 ? 0xffff : UINT32_MAX;
        for (unsigned word = 0; word < argument_words(argument); word++, slot++)
            for (unsigned lane = 0; lane < WARP_SIZE; lane++)
                *output++ = is_predicate(argument) ? registers->predicates[slot] >> lane & 1
                                                   : registers->words[slot].lane[lane] & kept;
    }
}

static void run_atomic(const Op *op, const Registers *registers, LaneMask mask)
{
    AtomicFn *function = atomic_bind(op, op->space);
    g_assert_nonnull(function);
    unsigned bits = type_bits(op->types[0]), step = bits == 64 ? 2 : 1;
    FOR_EACH_LANE (lane, mask) {
        for (unsigned word = 0; word < op->dst_count; word += step) {
            uint64_t values[3] = {0};
            for (unsigned i = 0; i * op->dst_count < op->src_count; i++)
                values[i] = read_pair(registers, &op->src[i * op->dst_count + word], lane) &
                            UINT64_MAX >> (64 - bits);
            uint64_t result = function(values[0], values[1], values[2]);
            for (unsigned i = 0; i < step; i++)
                registers->words[op->dst[word + i]].lane[lane] = (uint32_t)(result >> 32 * i);
        }
    }
}

uint32_t *trial_run_directly(const Trial *trial, const uint32_t *input, VectorPath path,
                             LaneMask mask, bool in_place)
{
    Op op = trial_op(trial, in_place);
    ComputeFn *routine = trial->is_atomic ? run_atomic : compute_bind(NULL, &op, path);
    if (!routine)
        g_error("%s has no routine", trial->name);

    Lanes words[SLOT_COUNT] = {0};
    LaneMask predicates[SLOT_COUNT] = {ALL_LANES};
    Registers registers = {.words = words, .predicates = predicates};
    uint32_t *output = g_new(uint32_t, TRIAL_LANES * trial->output_words);
    for (unsigned warp = 0; warp < TRIAL_WARPS; warp++) {
        memset(&words[FIRST_SLOT], 0xff, trial->output_words * sizeof *words);
        memset(&predicates[FIRST_SLOT], 0xff, trial->output_words * sizeof *predicates);
        load_sources(trial, &registers, predicate_index(op.src[0]),
                     &input[warp * trial->input_words * WARP_SIZE]);
        routine(&op, &registers, mask);
        store_results(trial, &registers, &output[warp * trial->output_words * WARP_SIZE]);
    }
    return output;
}
