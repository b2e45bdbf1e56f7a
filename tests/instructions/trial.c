/* trial.c: expand the rows of forms.def into trials, and sum up their results. */
#include "tests/instructions/trial.h"

#include <zlib.h>

typedef struct row {
    const char *names, *operands;
} Row;

static const Row rows[] = {
#define FORMS(names, operands) {names, operands},
#include "tests/instructions/forms.def"
};

static const char *const products[] = {
#define PRODUCTS(text) text,
#include "tests/instructions/products.def"
};

Type trial_type_named(const char *name)
{
    static const char *const names[] = {
#define TYPE(id, text, ...) [TYPE_##id] = (text),
#include "sim/isa/types.def"
#undef TYPE
    };
    for (Type type = TYPE_NONE + 1; type < TYPE_COUNT; type++)
        if (g_str_equal(name, names[type]))
            return type;
    return TYPE_NONE;
}

unsigned register_bits(const Trial *trial, const Argument *argument)
{
    unsigned bits = type_bits(argument->type);
    bool fills_word = trial->is_matrix || bits < 16;
    return argument->type == TYPE_PRED || bits == 64 || !fills_word ? bits : 32;
}

unsigned argument_words(const Argument *argument)
{
    if (argument->role == ROLE_IMMEDIATE || argument->role == ROLE_EARLY)
        return 0;
    return argument->count *
           (argument->type != TYPE_NONE && type_bits(argument->type) == 64 ? 2 : 1);
}

static Type nth_type(const char *name, unsigned n)
{
    g_auto(GStrv) words = g_strsplit(name, ".", 0);
    for (char **word = words; *word; word++)
        if (trial_type_named(*word) && --n == 0)
            return trial_type_named(*word);
    g_error("%s has too few types", name);
}

/* From ":swizzle:leading:stride:start:base". */
static uint64_t parse_descriptor(const char *text)
{
    uint64_t fields[5];
    for (unsigned i = 0; i < G_N_ELEMENTS(fields); i++)
        fields[i] = g_ascii_strtoull(text + 1, (char **)&text, 10);
    uint64_t mode = fields[0] ? 8 - g_bit_nth_lsf(fields[0], -1) : 0;
    return mode << 62 | fields[4] << 49 | fields[2] / 16 << 32 | fields[1] / 16 << 16 |
           fields[3] / 16;
}

static Role role_of(const char *text)
{
    static const char *const prefixes[] = {
        [ROLE_COUNT] = "count",       [ROLE_PLACE] = "place",   [ROLE_CARRY] = "carry",
        [ROLE_IMMEDIATE] = "#",       [ROLE_TILE] = "@",        [ROLE_ADDEND] = "+",
        [ROLE_DESCRIPTOR] = "~",      [ROLE_EARLY] = "early",   [ROLE_RISING] = "rising",
        [ROLE_DISTINCT] = "distinct", [ROLE_PAIRED] = "paired",
    };
    for (Role role = ROLE_VALUE + 1; role < G_N_ELEMENTS(prefixes); role++)
        if (g_str_has_prefix(text, prefixes[role]))
            return role;
    return ROLE_VALUE;
}

static Argument parse_argument(const char *name, const char *text)
{
    Argument argument = {.type = TYPE_U32, .count = 1, .negated = *text == '-'};
    text += argument.negated;
    if (strchr(text, '.'))
        g_strlcpy(argument.selector, strchr(text, '.'), sizeof argument.selector);
    argument.role = role_of(text);
    bool has_sign = strchr("@+~", *text);
    g_auto(GStrv) parts = g_strsplit(text + has_sign, "*", 2);
    if (parts[1]) {
        argument.is_vector = true;
        argument.count = g_ascii_strtoull(parts[1], NULL, 10);
    }
    if (argument.role == ROLE_IMMEDIATE)
        argument.number = (int)g_ascii_strtoll(text + 1, NULL, 0);
    else if (argument.role == ROLE_EARLY)
        argument.type = TYPE_PRED;
    else if (argument.role == ROLE_VALUE || has_sign)
        argument.type =
            *parts[0] == '$' ? nth_type(name, parts[0][1] - '0') : trial_type_named(parts[0]);
    if (argument.role == ROLE_DESCRIPTOR)
        argument.descriptor = parse_descriptor(strchr(text, ':'));
    return argument;
}

static Trial *trial_new(const char *name, const Row *row)
{
    Trial *trial = g_new(Trial, 1);
    *trial = (Trial){
        .name = g_strdup(name),
        .label = g_strdup(name),
        .block_warps = g_str_has_prefix(name, "wgmma") ? 4 : 1,
        .is_matrix = strstr(name, "mma.") != NULL,
        .is_atomic = g_str_has_prefix(name, "atom."),
    };
    g_auto(GStrv) words = g_strsplit_set(row->operands, " |", 0);
    for (char **word = words; *word; word++) {
        if (**word == '=') {
            trial->destination_count = trial->argument_count;
            continue;
        }
        Argument argument = parse_argument(name, *word);
        argument.joined = trial->argument_count == 1 && strchr(row->operands, '|');
        trial->arguments[trial->argument_count++] = argument;
        *(trial->destination_count ? &trial->input_words : &trial->output_words) +=
            argument_words(&argument);
    }
    return trial;
}

static void trial_free(void *data)
{
    Trial *trial = data;
    g_free(trial->name);
    g_free(trial->label);
    g_free(trial);
}

/* From a name and its operands in one text. */
static Trial *product_trial_new(const char *text)
{
    g_auto(GStrv) parts = g_strsplit(text, " ", 2);
    Trial *trial = trial_new(parts[0], &(Row){parts[0], parts[1]});
    g_free(trial->label);
    trial->label = g_strdup(text);
    return trial;
}

/* `row` is NULL if the pattern has the operands too. */
static void expand(GPtrArray *trials, const char *pattern, const Row *row)
{
    const char *open = strchr(pattern, '{');
    if (!open) {
        g_ptr_array_add(trials, row ? trial_new(pattern, row) : product_trial_new(pattern));
        return;
    }
    const char *close = open + 1;
    for (int depth = 1; depth > 1 || *close != '}'; close++)
        depth += (*close == '{') - (*close == '}');

    int depth = 0;
    for (const char *start = open + 1, *end = start; end <= close; end++) {
        if (end == close || (*end == ',' && depth == 0)) {
            g_autofree char *choice = g_strdup_printf("%.*s%.*s%s", (int)(open - pattern), pattern,
                                                      (int)(end - start), start, close + 1);
            expand(trials, choice, row);
            start = end + 1;
        }
        depth += (*end == '{') - (*end == '}');
    }
}

GPtrArray *trials_new(void)
{
    GPtrArray *trials = g_ptr_array_new_with_free_func(trial_free);
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        expand(trials, rows[i].names, &rows[i]);
    return trials;
}

GPtrArray *product_trials_new(void)
{
    GPtrArray *trials = g_ptr_array_new_with_free_func(trial_free);
    for (size_t i = 0; i < G_N_ELEMENTS(products); i++)
        expand(trials, products[i], NULL);
    return trials;
}

char *trial_summary(const Trial *trial, const uint32_t *output)
{
    unsigned bytes = TRIAL_LANES * trial->output_words * sizeof *output;
    return g_strdup_printf("%s %08lx", trial->label, crc32(0, (const Bytef *)output, bytes));
}
