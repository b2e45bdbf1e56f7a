/* mnemonic.c: splits an instruction's name into its row of the table and its dotted words. */
#include "sim/ptx/translate/mnemonic.h"

#include "sim/isa/names.h"
#include "sim/ptx/translate/handlers.h"

#include <string.h>

static const InstructionRow instructions[] = {
#define OPCODE(id, name, effect, operands) {name, OP_##id, translate_regular, operands},
#include "sim/isa/opcodes.def"
#undef OPCODE
#define INSTRUCTION(name, opcode, handler, detail) {name, OP_##opcode, translate_##handler, detail},
#include "sim/ptx/translate/instructions.def"
#undef INSTRUCTION
};

/* Dotted words that are accepted but set nothing in the Op: cache hints, and those that a handler
 * asks for with has_word. */
static const char *const other_words[] = {"L1::evict_normal",
                                          "L1::evict_unchanged",
                                          "L1::evict_last",
                                          "L2::evict_normal",
                                          "L2::evict_first",
                                          "L2::evict_last",
                                          "L2::evict_unchanged",
                                          "L2::64B",
                                          "L2::128B",
                                          "L2::256B",
                                          "to",
                                          "po",
                                          "shr7",
                                          "shr15",
                                          "gl",
                                          "alias",
                                          "async",
                                          "mbarrier_init",
                                          "mbarrier::complete_tx::bytes",
                                          "bulk_group",
                                          "tile",
                                          "tensormap::generic",
                                          "async::generic",
                                          "b1024",
                                          "global_address",
                                          "rank",
                                          "elemtype",
                                          "interleave_layout",
                                          "swizzle_mode",
                                          "fill_mode",
                                          "box_dim",
                                          "global_dim",
                                          "element_stride",
                                          "global_stride",
                                          "sync_restrict::shared::cta",
                                          "sync_restrict::shared::cluster",
                                          NULL};

/* The row with the longest name that the text begins with. */
static const InstructionRow *find_instruction(const char *text)
{
    const InstructionRow *best = NULL;
    for (const InstructionRow *row = instructions; row < instructions + G_N_ELEMENTS(instructions);
         row++) {
        bool is_of_ptx = row->detail || row->translate != translate_regular;
        if (row->name[0] != text[0] || !is_of_ptx || !g_str_has_prefix(text, row->name))
            continue;
        size_t length = strlen(row->name);
        if ((text[length] == '\0' || text[length] == '.') && (!best || length > strlen(best->name)))
            best = row;
    }
    return best;
}

/* Reads `letter` and the number after it, if they are next. */
static uint16_t read_extent(const char **text, char letter)
{
    if (**text != letter || !g_ascii_isdigit((*text)[1]))
        return 0;
    return (uint16_t)g_ascii_strtoull(*text + 1, (char **)text, 10);
}

static bool decode_shape(const char *word, Op *form)
{
    uint16_t m = read_extent(&word, 'm'), n = read_extent(&word, 'n'), k = read_extent(&word, 'k');
    if (m == 0 || n == 0 || *word != '\0')
        return false;
    form->m = m;
    form->n = n;
    form->k = k;
    return true;
}

static bool decode_type(const char *word, Op *form)
{
    Type type = type_named(word);
    for (unsigned i = 0; type != TYPE_NONE && i < MAX_TYPES; i++)
        if (form->types[i] == TYPE_NONE) {
            form->types[i] = type;
            return true;
        }
    return false;
}

/* A shared address says itself which block it is in, so shared::cluster is shared::cta. */
static Space decode_space(const char *word)
{
    if (g_str_equal(word, "shared::cta") || g_str_equal(word, "shared::cluster"))
        return SPACE_SHARED;
    if (g_str_equal(word, "param::entry") || g_str_equal(word, "param::func"))
        return SPACE_PARAM;
    return space_named(word);
}

static bool decode_word(const char *word, Mnemonic *mnemonic)
{
    Op *form = &mnemonic->form;
    if (decode_type(word, form) || decode_shape(word, form))
        return true;
    if (decode_space(word) != SPACE_GENERIC)
        form->space = decode_space(word);
    else if (modifier_named(word) != MODIFIER_COUNT)
        *form = with(*form, modifier_named(word));
    else if (g_str_equal(word, "v2") || g_str_equal(word, "v4") || g_str_equal(word, "v8"))
        form->vector = word[1] - '0';
    else if (g_str_equal(word, "L2::cache_hint"))
        mnemonic->has_policy = true;
    else
        return g_strv_contains(other_words, word);
    return true;
}

static bool decode_words(PtxTranslator *t, Mnemonic *mnemonic)
{
    const char *text = t->statement->mnemonic;
    for (const char *dot = text + strlen(mnemonic->instruction->name); *dot;) {
        size_t length = strcspn(dot + 1, ".");
        const char *word = arena_string(&t->builder.routine->lowering->arena, dot + 1, length);
        dot += length + 1;
        if (mnemonic->word_count == MAX_MNEMONIC_WORDS)
            return invalid(t, "%s has too many modifiers", text);
        if (!decode_word(word, mnemonic))
            return unsupported(t, "%s: the modifier .%s is not supported", text, word);
        mnemonic->words[mnemonic->word_count++] = word;
    }
    return true;
}

const Mnemonic *decode_mnemonic(PtxTranslator *t)
{
    const char *text = t->statement->mnemonic;
    Mnemonic *mnemonic = g_hash_table_lookup(t->mnemonics, text);
    if (mnemonic)
        return mnemonic;
    const InstructionRow *row = find_instruction(text);
    if (!row) {
        unsupported(t, "%s: no such instruction is supported", text);
        return NULL;
    }
    mnemonic = ARENA_NEW(&t->builder.routine->lowering->arena, Mnemonic, 1);
    *mnemonic = (Mnemonic){.instruction = row, .form = FORM(row->opcode, TYPE_NONE)};
    bool ignores_words = row->translate == translate_refused ||
                         row->translate == translate_nothing || row->translate == translate_policy;
    if (!ignores_words && !decode_words(t, mnemonic))
        return NULL;
    g_hash_table_insert(t->mnemonics, (char *)text, mnemonic);
    return mnemonic;
}
