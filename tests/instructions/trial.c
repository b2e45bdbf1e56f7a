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

Type type_named(const char *name)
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
    if (argument->role == ROLE_IMMEDIATE)
        return 0;
    return argument->count *
           (argument->type != TYPE_NONE && type_bits(argument->type) == 64 ? 2 : 1);
}

static Type nth_type(const char *name, unsigned n)
{
    g_auto(GStrv) words = g_strsplit(name, ".", 0);
    for (char **word = words; *word; word++)
        if (type_named(*word) && --n == 0)
            return type_named(*word);
    g_error("%s has too few types", name);
}

static Argument parse_argument(const char *name, const char *text)
{
    Argument argument = {.type = TYPE_U32, .count = 1, .negated = *text == '-'};
    text += argument.negated;
    if (strchr(text, '.'))
        g_strlcpy(argument.selector, strchr(text, '.'), sizeof argument.selector);
    g_auto(GStrv) parts = g_strsplit(text + (*text == '@'), "*", 2);
    if (parts[1]) {
        argument.is_vector = true;
        argument.count = g_ascii_strtoull(parts[1], NULL, 10);
    }
    if (*text == '#') {
        argument.role = ROLE_IMMEDIATE;
        argument.number = g_ascii_strtoull(text + 1, NULL, 0);
    } else if (g_str_equal(text, "count")) {
        argument.role = ROLE_COUNT;
    } else if (g_str_equal(text, "place")) {
        argument.role = ROLE_PLACE;
    } else if (g_str_equal(text, "carry")) {
        argument.role = ROLE_CARRY;
    } else {
        argument.role = *text == '@' ? ROLE_TILE : ROLE_VALUE;
        argument.type = *parts[0] == '$' ? nth_type(name, parts[0][1] - '0') : type_named(parts[0]);
    }
    return argument;
}

static Trial *trial_new(const char *name, const Row *row)
{
    Trial *trial = g_new(Trial, 1);
    *trial = (Trial){
        .name = g_strdup(name),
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
    g_free(trial);
}

static void expand(GPtrArray *trials, const char *pattern, const Row *row)
{
    const char *open = strchr(pattern, '{');
    if (!open) {
        g_ptr_array_add(trials, trial_new(pattern, row));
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

char *trial_summary(const Trial *trial, const uint32_t *output)
{
    unsigned bytes = TRIAL_LANES * trial->output_words * sizeof *output;
    return g_strdup_printf("%s %08lx", trial->name, crc32(0, (const Bytef *)output, bytes));
}
