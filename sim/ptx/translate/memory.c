/* memory.c: translates the instructions that touch memory or its addresses. */
#include "sim/ptx/translate/handlers.h"
#include "sim/ptx/translate/operand.h"

static const Modifier scopes[] = {MOD_CTA, MOD_CLUSTER, MOD_GPU, MOD_SYS};

static void build_fence(PtxTranslator *t, Modifier order)
{
    Modifier scope = MOD_GPU;
    for (unsigned i = 0; i < G_N_ELEMENTS(scopes); i++)
        scope = op_has(&t->form, scopes[i]) ? scopes[i] : scope;
    build(&t->builder, with(with(FORM(OP_FENCE, TYPE_NONE), order), scope), NO_WORDS, NO_WORDS);
}

/* Builds the fence, if any, that `order` (.acquire or .release) gives the current access. */
static void fence_for(PtxTranslator *t, Modifier order)
{
    if (op_has(&t->form, order) || op_has(&t->form, MOD_ACQ_REL))
        build_fence(t, order);
}

void translate_fence(PtxTranslator *t)
{
    /* These order only what the SM itself does. A changed tensor map must reach L2, though. */
    bool publishes_map = has_word(t, "tensormap::generic") && op_has(&t->form, MOD_RELEASE);
    if ((op_has(&t->form, MOD_PROXY) && !publishes_map) || has_word(t, "mbarrier_init") ||
        has_word(t, "sync_restrict::shared::cta"))
        t->form = with(without(without(without(t->form, MOD_CLUSTER), MOD_GPU), MOD_SYS), MOD_CTA);
    if (publishes_map)
        t->form = with(t->form, MOD_GPU);
    else if (has_word(t, "tensormap::generic"))
        operand(t, 1); /* the map's address and size: no copy of a map is ever stale here */
    Modifier order = g_str_equal(t->mnemonic->instruction->name, "membar") ? MOD_SC : MOD_ACQ_REL;
    static const Modifier orders[] = {MOD_SC, MOD_ACQUIRE, MOD_RELEASE};
    for (unsigned i = 0; i < G_N_ELEMENTS(orders); i++)
        order = op_has(&t->form, orders[i]) ? orders[i] : order;
    build_fence(t, order);
}

/* -dlcm and -dscm apply to global accesses that do not say how they are cached or ordered. -flcm
 * and -fscm, for which `forced` is set, also replace a cache operator. */
static void default_cache(PtxTranslator *t, Modifier cache, bool forced)
{
    static const Modifier orders[] = {MOD_VOLATILE, MOD_RELAXED, MOD_ACQUIRE, MOD_RELEASE};
    static const Modifier operators[] = {MOD_CA, MOD_CG, MOD_CS, MOD_LU, MOD_CV, MOD_WB, MOD_WT};
    if (cache == MODIFIER_COUNT ||
        (t->form.space != SPACE_GLOBAL && t->form.space != SPACE_GENERIC))
        return;
    for (unsigned i = 0; i < G_N_ELEMENTS(orders); i++)
        if (op_has(&t->form, orders[i]))
            return;
    for (unsigned i = 0; i < G_N_ELEMENTS(operators); i++) {
        if (op_has(&t->form, operators[i]) && !forced)
            return;
        t->form = without(t->form, operators[i]);
    }
    t->form = with(t->form, cache);
}

/* The parameter that an ld.param or st.param names, if it is kept in variables. Any other is a
 * kernel's argument, or has been copied to local memory because its address is taken. */
static const Expr *parameter_in_variables(PtxTranslator *t, const Expr *address)
{
    if (t->form.space != SPACE_PARAM)
        return NULL;
    const Expr *name = part_of(t, address, 0);
    const PtxSymbol *symbol = name->symbol;
    bool is_named = symbol && symbol->variable.space == SPACE_PARAM;
    if (t->function->is_kernel &&
        (!is_named || symbol->local_index < t->function->entry.parameter_count))
        return NULL;
    if (!is_named || is_unsized_parameter(symbol) ||
        g_hash_table_contains(t->frame_offsets, symbol)) {
        t->form.space = SPACE_LOCAL;
        return NULL;
    }
    uint64_t element = MAX(type_bits(t->form.types[0]) / 8, 1);
    if (name->bits % MIN(element, 4) != 0 || name->bits > symbol->variable.size ||
        name->bits + element * t->form.vector > 4 * (uint64_t)symbol_words(symbol)) {
        invalid(t, "this access is misaligned, or outside %s", name->name);
        return NULL;
    }
    return name;
}

static Words load_parameter(PtxTranslator *t, const Expr *name)
{
    Type type = t->form.types[0];
    Value first = parameter_words(t, name->symbol);
    unsigned bits = MIN(type_bits(type), 32);
    Type extended = type_family(type) == FAMILY_SIGNED ? TYPE_S32 : TYPE_U32;
    Words words = NO_WORDS;
    for (unsigned i = 0; i < t->form.vector * type_words(type); i++) {
        uint64_t bit = name->bits * 8 + i * bits;
        Value word = first + (Value)(bit / 32);
        if (bits < 32)
            word = build_word(&t->builder, FORM(OP_BFE, extended),
                              WORDS(word, literal(t, bit % 32), literal(t, bits)));
        append(t, &words, WORDS(word));
    }
    return words;
}

static void store_parameter(PtxTranslator *t, const Expr *name, Words words)
{
    Value first = parameter_words(t, name->symbol);
    unsigned bits = MIN(type_bits(t->form.types[0]), 32);
    for (unsigned i = 0; i < words.count; i++) {
        uint64_t bit = name->bits * 8 + i * bits;
        Value variable = first + (Value)(bit / 32), word = words.at[i];
        if (bits < 32)
            word = build_word(&t->builder, FORM(OP_BFI, TYPE_B32),
                              WORDS(word, variable, literal(t, bit % 32), literal(t, bits)));
        build_move(&t->builder, variable, word);
    }
}

static void check_data(PtxTranslator *t, const Expr *data)
{
    if (element_count(data) != t->form.vector || type_bits(t->form.types[0]) < 8 ||
        t->form.vector * type_words(t->form.types[0]) > MAX_DESTINATIONS)
        invalid(t, "%s cannot move this operand", t->statement->mnemonic);
}

void translate_load(PtxTranslator *t)
{
    const Expr *result = operand(t, 0), *address = operand(t, 1);
    Type type = t->form.types[0];
    check_data(t, result);
    const Expr *parameter = parameter_in_variables(t, address);
    if (parameter) {
        assign(t, result, type, load_parameter(t, parameter));
        return;
    }
    if (g_str_equal(t->mnemonic->instruction->name, "ldu"))
        t->form = with(t->form, MOD_NC);
    const LowerOptions *options = t->builder.routine->lowering->options;
    default_cache(t, options->load_cache, options->forces_load_cache);
    Words src = read_address(t, address, t->form.space, &t->form.offset);
    Words value = new_result(t, result, type);
    build(&t->builder, t->form, value, src);
    assign(t, result, type, value);
    fence_for(t, MOD_ACQUIRE);
}

void translate_store(PtxTranslator *t)
{
    const Expr *address = operand(t, 0);
    check_data(t, operand(t, 1));
    Words data = read_operand(t, operand(t, 1), t->form.types[0]);
    const Expr *parameter = parameter_in_variables(t, address);
    if (t->form.space == SPACE_CONST || (t->form.space == SPACE_PARAM && !parameter))
        invalid(t, "%s writes memory that is read-only", t->statement->mnemonic);
    if (t->error)
        return;
    if (parameter) {
        store_parameter(t, parameter, data);
        return;
    }
    const LowerOptions *options = t->builder.routine->lowering->options;
    default_cache(t, options->store_cache, options->forces_store_cache);
    Words src = read_address(t, address, t->form.space, &t->form.offset);
    append(t, &src, data);
    fence_for(t, MOD_RELEASE);
    build(&t->builder, t->form, NO_WORDS, src);
}

void translate_atomic(PtxTranslator *t)
{
    if (t->form.opcode == OP_ATOM && operand_count(t) != 3U + op_has(&t->form, MOD_CAS))
        invalid(t, "%s has the wrong number of operands", t->statement->mnemonic);
    fence_for(t, MOD_RELEASE);
    translate_regular(t);
    fence_for(t, MOD_ACQUIRE);
}

void translate_convert_address(PtxTranslator *t)
{
    Type type = t->form.types[0];
    if (type_bits(type) != 64)
        unsupported(t, "%s: generic addresses have 64 bits", t->statement->mnemonic);
    const Expr *source = operand(t, 1);
    bool in_frame = source->symbol && g_hash_table_contains(t->frame_offsets, source->symbol);
    Words address = read_operand(t, source, TYPE_B64);
    assign(t, operand(t, 0), TYPE_B64,
           generic_address(t, address, in_frame ? SPACE_LOCAL : t->form.space, has_word(t, "to")));
}

static Value is_in_window(PtxTranslator *t, Value high, Space space)
{
    return build_compare(&t->builder, MOD_EQ, TYPE_U32,
                         WORDS(high, literal(t, window_word(t->builder.routine, space))));
}

static Value either(PtxTranslator *t, Value a, Value b)
{
    return build(&t->builder, FORM(OP_OR, TYPE_PRED), WORDS(new_predicate(t->builder.routine)),
                 WORDS(a, b))
        ->dst[0];
}

/* Constant memory has no window among generic addresses, so each variable's range is tested. */
static Value is_in_constant(PtxTranslator *t, Words address)
{
    Value found = VALUE_FALSE;
    const GPtrArray *variables = program_variables(t->program);
    for (unsigned i = 0; i < variables->len; i++) {
        const Variable *variable = variables->pdata[i];
        if (variable->space != SPACE_CONST)
            continue;
        Words src = address;
        append(t, &src, literal_pair(t, variable->address));
        src = build_pair(&t->builder, FORM(OP_SUB, TYPE_S64), src);
        append(t, &src, literal_pair(t, variable->size));
        found = either(t, found, build_compare(&t->builder, MOD_LT, TYPE_U64, src));
    }
    return found;
}

void translate_is_space(PtxTranslator *t)
{
    const Expr *source = operand(t, 1);
    bool is_short = source->symbol && source->symbol->kind == SYMBOL_REGISTER &&
                    type_words(source->symbol->type) == 1;
    Words address = is_short ? WORDS(read_scalar(t, source, TYPE_B32), literal(t, 0))
                             : read_operand(t, source, TYPE_B64);
    Value high = address.at[1], result;
    if (t->form.space == SPACE_GLOBAL) {
        Value is_shared = is_in_window(t, high, SPACE_SHARED);
        Value is_private = either(t, is_shared, is_in_window(t, high, SPACE_LOCAL));
        Value is_constant = is_in_constant(t, address);
        result =
            negated(is_constant == VALUE_FALSE ? is_private : either(t, is_private, is_constant));
    } else if (t->form.space == SPACE_CONST) {
        result = is_in_constant(t, address);
    } else {
        result = is_in_window(t, high, t->form.space);
    }
    if (t->form.space == SPACE_SHARED && !has_word(t, "shared::cluster") &&
        t->function->entry.ptx_target >= 90)
        result = negated(
            either(t, negated(result),
                   build_compare(&t->builder, MOD_GE, TYPE_U32,
                                 WORDS(address.at[0], literal(t, 1 << SHARED_RANK_SHIFT)))));
    assign(t, operand(t, 0), TYPE_PRED, WORDS(result));
}

/* A cache policy is only ever a hint, so its value does not matter. */
void translate_policy(PtxTranslator *t)
{
    assign(t, operand(t, 0), TYPE_B64, literal_pair(t, 0));
    translate_nothing(t);
}

void translate_copy_async(PtxTranslator *t)
{
    int32_t shared_offset;
    Words to = read_address(t, operand(t, 0), SPACE_SHARED, &shared_offset);
    Words src = read_address(t, operand(t, 1), SPACE_GLOBAL, &t->form.offset);
    t->form.size = read_literal(t, operand(t, 2));
    if (t->form.size != 4 && t->form.size != 8 && t->form.size != 16)
        invalid(t, "cp.async copies 4, 8 or 16 bytes");

    Value bytes = literal(t, t->form.size);
    if (operand_count(t) > 3) {
        const Expr *limit = operand(t, 3);
        if (limit->symbol && limit->symbol->type == TYPE_PRED)
            bytes = build_word(&t->builder, FORM(OP_SELP, TYPE_B32),
                               WORDS(literal(t, 0), bytes, read_scalar(t, limit, TYPE_PRED)));
        else
            bytes = read_scalar(t, limit, TYPE_U32);
    }
    if (shared_offset != 0)
        to.at[0] = build_word(&t->builder, FORM(OP_ADD, TYPE_S32),
                              WORDS(to.at[0], literal(t, shared_offset)));
    append(t, &src, WORDS(to.at[0], bytes));
    build(&t->builder, t->form, NO_WORDS, src);
}

/* cp.async.wait_all is a commit, and then a wait until no group is pending. */
void translate_wait_group(PtxTranslator *t)
{
    Op wait = FORM(OP_CP_ASYNC_WAIT_GROUP, TYPE_NONE);
    if (t->form.opcode == OP_CP_ASYNC_COMMIT_GROUP)
        build(&t->builder, t->form, NO_WORDS, NO_WORDS);
    else
        wait.size = read_literal(t, operand(t, 0));
    build(&t->builder, wait, NO_WORDS, NO_WORDS);
}

void translate_mbarrier(PtxTranslator *t)
{
    const Op *form = &t->form;
    bool waits = op_has(form, MOD_TEST_WAIT) || op_has(form, MOD_TRY_WAIT);
    bool counts = op_has(form, MOD_PENDING_COUNT);
    bool has_result = operand(t, 0)->kind != EXPR_ADDRESS;
    unsigned next = has_result;

    Words src = NO_WORDS;
    if (!counts)
        src = read_address(t, operand(t, next++), form->space, &t->form.offset);
    bool takes_state = counts || (waits && !op_has(form, MOD_PARITY));
    if (next < operand_count(t) || waits || counts)
        append(t, &src, read_operand(t, operand(t, next), takes_state ? TYPE_B64 : TYPE_B32));
    if (op_has(form, MOD_TRY_WAIT) && next + 1 < operand_count(t))
        operand(t, next + 1); /* the time limit is only a hint, and is ignored */

    Type type = waits ? TYPE_PRED : counts ? TYPE_B32 : TYPE_B64;
    Words value = has_result ? new_result(t, operand(t, 0), type) : NO_WORDS;
    if (op_has(form, MOD_CLUSTER) && !waits && !op_has(form, MOD_RELAXED))
        build_fence(t, MOD_RELEASE);
    build(&t->builder, t->form, value, src);
    if (has_result)
        assign(t, operand(t, 0), type, value);
}

/* Texture and surface instructions. */
void translate_texture(PtxTranslator *t)
{
    bool has_result = operand(t, 0)->kind != EXPR_ADDRESS;
    Type type = t->form.types[0];
    const Expr *place = operand(t, has_result);
    Words src = read_operand(t, part_of(t, place, 0), TYPE_B64);
    if (place->count > 2)
        unsupported(t, "%s: separate samplers are not supported", t->statement->mnemonic);
    if (place->count > 1)
        append(t, &src, read_operand(t, part_of(t, place, 1), TYPE_B32));
    for (unsigned i = has_result + 1; i < operand_count(t); i++)
        append(t, &src, read_operand(t, operand(t, i), has_result ? TYPE_B32 : type));
    if (!has_result) {
        build(&t->builder, t->form, NO_WORDS, src);
        return;
    }

    const Expr *result = operand(t, 0);
    if (result->kind == EXPR_PAIR) { /* the residency flag: no texture is sparse */
        assign(t, part_of(t, result, 1), TYPE_PRED, WORDS(VALUE_TRUE));
        result = part_of(t, result, 0);
    }
    check_data(t, result);
    Words value = new_result(t, result, type);
    build(&t->builder, t->form, value, src);
    assign(t, result, type, value);
}
