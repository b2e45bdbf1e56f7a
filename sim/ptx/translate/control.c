/* control.c: translates branches, barriers, calls and the stack. */
#include "sim/base/bits.h"
#include "sim/ptx/translate/handlers.h"
#include "sim/ptx/translate/operand.h"

enum { MAX_CALL_WORDS = 4096, MAX_LOCAL_BYTES = 512 * 1024 };

void translate_branch(PtxTranslator *t)
{
    const Expr *guard = t->statement->guard;
    Value condition = guard ? read_scalar(t, guard, TYPE_PRED) : VALUE_TRUE;
    BasicBlock *target = label_block(t, operand(t, 0)), *next = following_block(t);
    build_branch(&t->builder, condition, target, next);
    continue_in(t, next);
}

void translate_jump_table(PtxTranslator *t)
{
    Value index = read_scalar(t, operand(t, 0), TYPE_U32);
    const PtxSymbol *table = operand(t, 1)->symbol;
    if (!table || table->kind != SYMBOL_TARGETS) {
        invalid(t, "brx.idx needs a list of .branchtargets");
        return;
    }
    g_autoptr(GPtrArray) targets = g_ptr_array_new();
    for (const Expr *label = table->targets->first; label; label = label->next)
        g_ptr_array_add(targets, label_block(t, label));
    build(&t->builder, FORM(OP_SWITCH, TYPE_U32), NO_WORDS, WORDS(index));
    block_set_successors(t->builder.routine, t->builder.block, (BasicBlock **)targets->pdata,
                         targets->len);
    continue_in(t, following_block(t));
}

void translate_stop(PtxTranslator *t)
{
    build(&t->builder, FORM(t->form.opcode, TYPE_NONE), NO_WORDS, NO_WORDS);
    continue_in(t, following_block(t));
}

void translate_barrier(PtxTranslator *t)
{
    if (g_str_equal(t->mnemonic->instruction->name, "bar"))
        t->form = with(t->form, MOD_ALIGNED);
    t->form = without(t->form, MOD_CTA);
    bool reduces = op_has(&t->form, MOD_RED);
    unsigned next = reduces;
    Value barrier = read_scalar(t, operand(t, next++), TYPE_U32);
    bool has_count = next + reduces < operand_count(t);
    Words src = WORDS(barrier, literal(t, 0));
    if (has_count)
        src.at[1] = read_scalar(t, operand(t, next++), TYPE_U32);
    if (!reduces) {
        build(&t->builder, t->form, NO_WORDS, src);
        return;
    }
    append(t, &src, WORDS(read_scalar(t, operand(t, next), TYPE_PRED)));
    Words value = new_result(t, operand(t, 0), t->form.types[0]);
    build(&t->builder, t->form, value, src);
    assign(t, operand(t, 0), t->form.types[0], value);
}

/* ---- The stack ---- */

static Value add_words(PtxTranslator *t, Value a, Value b)
{
    return build_word(&t->builder, FORM(OP_ADD, TYPE_S32), WORDS(a, b));
}

/* (address + alignment - 1) & -alignment. For a power of two, -alignment masks off the low bits. */
static Value emit_round_up(PtxTranslator *t, Value address, uint32_t alignment)
{
    Value raised = add_words(t, address, literal(t, alignment - 1));
    return build_word(&t->builder, FORM(OP_AND, TYPE_B32), WORDS(raised, literal(t, -alignment)));
}

void translate_alloca(PtxTranslator *t)
{
    Value size = read_scalar(t, operand(t, 1), TYPE_U32);
    uint32_t alignment = operand_count(t) > 2 ? read_literal(t, operand(t, 2)) : 1;
    Value address = emit_round_up(t, t->stack_top, MAX(alignment, STACK_ALIGNMENT));
    build_move(&t->builder, t->stack_top,
               emit_round_up(t, add_words(t, address, size), STACK_ALIGNMENT));
    assign(t, operand(t, 0), TYPE_U32, WORDS(address));
    t->builder.routine->allocates = true;
}

void translate_stack_save(PtxTranslator *t)
{
    assign(t, operand(t, 0), TYPE_U32, WORDS(t->stack_top));
}

void translate_stack_restore(PtxTranslator *t)
{
    build_move(&t->builder, t->stack_top, read_scalar(t, operand(t, 0), TYPE_U32));
}

/* ---- Prologue and epilogue ---- */

static uint64_t signature_words(const PtxSymbol *list)
{
    uint64_t count = 0;
    for (; list; list = list->next)
        count += symbol_words(list);
    return count;
}

static bool can_be_passed(PtxTranslator *t, const PtxSymbol *symbol)
{
    if (symbol->type == TYPE_PRED)
        return unsupported(t, "%s: a predicate cannot be passed", symbol_name(symbol));
    return symbol->variable.size <= 4 * MAX_CALL_WORDS ||
           unsupported(t, "%s is too large to pass", symbol_name(symbol));
}

static bool is_in_frame(const PtxTranslator *t, const PtxSymbol *symbol)
{
    return g_hash_table_contains(t->frame_offsets, symbol);
}

/* The form of an access to one word of a parameter in the frame. */
static Op frame_access(const PtxTranslator *t, Opcode opcode, const PtxSymbol *symbol,
                       unsigned word)
{
    int32_t start = GPOINTER_TO_INT(g_hash_table_lookup(t->frame_offsets, symbol));
    return stack_access(opcode, start + 4 * (int32_t)word);
}

static void place_in_frame(PtxTranslator *t, const PtxSymbol *symbol, uint64_t *size,
                           uint32_t *alignment)
{
    if (is_in_frame(t, symbol))
        return;
    uint32_t own = MAX(symbol->variable.alignment, symbol->variable.space == SPACE_PARAM ? 4 : 1);
    *size = round_up(*size, own);
    g_hash_table_insert(t->frame_offsets, (PtxSymbol *)symbol, GSIZE_TO_POINTER(*size));
    *size += symbol->variable.size;
    *alignment = MAX(*alignment, own);
}

/* The frame holds the local variables, and the parameters whose address is taken. */
static void build_frame(PtxTranslator *t)
{
    const PtxFunction *function = t->function;
    uint64_t size = 0;
    uint32_t alignment = STACK_ALIGNMENT;
    for (const Reference *named = function->references; named; named = named->next)
        if (named->symbol->variable.space == SPACE_LOCAL)
            place_in_frame(t, named->symbol, &size, &alignment);
    const PtxSymbol *lists[] = {function->results, function->parameters};
    for (unsigned i = 0; i < G_N_ELEMENTS(lists) && !function->is_kernel; i++)
        for (const PtxSymbol *symbol = lists[i]; symbol; symbol = symbol->next)
            if (symbol->kind == SYMBOL_VARIABLE && symbol->address_taken &&
                !is_unsized_parameter(symbol))
                place_in_frame(t, symbol, &size, &alignment);

    size = round_up(size, STACK_ALIGNMENT);
    if (size > MAX_LOCAL_BYTES)
        invalid(t, "%s needs more than %d bytes of local memory", function->entry.symbol,
                MAX_LOCAL_BYTES);
    bool realigns = alignment > STACK_ALIGNMENT && !function->is_kernel;
    t->frame = realigns ? emit_round_up(t, t->stack, alignment) : t->stack;
    t->builder.routine->frame_bytes = (uint32_t)size + (realigns ? alignment : 0);
    build_move(&t->builder, t->stack_top, add_words(t, t->frame, literal(t, (uint32_t)size)));
}

void translate_prologue(PtxTranslator *t)
{
    Routine *routine = t->builder.routine;
    const PtxFunction *function = t->function;
    t->carry = new_variable(routine, true);
    t->stack_top = new_variable(routine, false);
    if (function->is_kernel) {
        t->stack = literal(t, 0);
        build_frame(t);
        return;
    }
    const PtxSymbol *lists[] = {function->results, function->parameters};
    for (unsigned i = 0; i < G_N_ELEMENTS(lists); i++)
        for (const PtxSymbol *symbol = lists[i]; symbol; symbol = symbol->next)
            if (!can_be_passed(t, symbol))
                return;

    Instr *enter = instr_new(routine, FORM(OP_ENTER, TYPE_NONE),
                             CALL_WORDS + (uint32_t)signature_words(function->parameters), 0);
    for (unsigned i = 0; i < enter->dst_count; i++)
        enter->dst[i] = new_word(routine);
    instr_insert(&t->builder, enter);
    t->link = enter->dst[CALL_LINK];
    t->stack = enter->dst[CALL_STACK];
    build_frame(t);

    const Value *word = enter->dst + CALL_WORDS;
    for (const PtxSymbol *symbol = function->parameters; symbol; symbol = symbol->next)
        for (unsigned i = 0; i < symbol_words(symbol); i++, word++) {
            if (is_in_frame(t, symbol))
                build(&t->builder, frame_access(t, OP_ST, symbol, i), NO_WORDS,
                      WORDS(t->frame, literal(t, 0), *word));
            else
                build_move(&t->builder, parameter_words(t, symbol) + i, *word);
        }
}

void translate_return(PtxTranslator *t)
{
    const PtxFunction *function = t->function;
    if (function->is_kernel) {
        t->form.opcode = OP_EXIT;
        translate_stop(t);
        return;
    }
    Instr *leave = instr_new(t->builder.routine, FORM(OP_RETURN, TYPE_NONE), 0,
                             CALL_WORDS + (uint32_t)signature_words(function->results));
    leave->src[CALL_LINK] = t->link;
    leave->src[CALL_STACK] = t->stack;
    Value *word = leave->src + CALL_WORDS;
    for (const PtxSymbol *symbol = function->results; symbol; symbol = symbol->next)
        for (unsigned i = 0; i < symbol_words(symbol); i++)
            *word++ = is_in_frame(t, symbol)
                          ? build_word(&t->builder, frame_access(t, OP_LD, symbol, i),
                                       WORDS(t->frame, literal(t, 0)))
                          : parameter_words(t, symbol) + i;
    instr_insert(&t->builder, leave);
    continue_in(t, following_block(t));
}

/* ---- Calls ---- */

/* The functions that the driver provides. */
typedef struct system_call {
    const char *name;
    Opcode opcode;
    unsigned result_words, argument_words;
} SystemCall;

static const SystemCall system_calls[] = {
    {"vprintf", OP_VPRINTF, 1, 4},
    {"malloc", OP_MALLOC, 2, 2},
    {"__cuda_syscall_aligned_malloc", OP_MALLOC, 2, 4},
    {"free", OP_FREE, 0, 2},
    {"__assertfail", OP_ASSERTFAIL, 0, 9},
};

static bool is_parameter(const Expr *expr)
{
    return expr->symbol && expr->symbol->variable.space == SPACE_PARAM;
}

/* The type of a register or a constant that is passed as `formal`, which may be unknown. */
static Type passed_type(const Expr *expr, const PtxSymbol *formal)
{
    if (expr->symbol && expr->symbol->kind == SYMBOL_REGISTER)
        return expr->symbol->type;
    return formal ? formal->type : expr->kind == EXPR_DOUBLE ? TYPE_F64 : TYPE_B32;
}

/* Copies an argument to the top of the stack, and returns the address after it. */
static Value push_argument(PtxTranslator *t, const PtxSymbol *argument)
{
    for (unsigned i = 0; i < symbol_words(argument); i++)
        build(&t->builder, stack_access(OP_ST, 4 * (int32_t)i), NO_WORDS,
              WORDS(t->stack_top, literal(t, 0), parameter_words(t, argument) + i));
    t->builder.routine->allocates = true;
    return add_words(t, t->stack_top,
                     literal(t, (uint32_t)round_up(argument->variable.size, STACK_ALIGNMENT)));
}

/* Returns the stack pointer for the callee. `list` is NULL if there are no arguments. The parser
 * strips the parentheses from a list of one constant, so it may also be that constant. */
static Value read_arguments(PtxTranslator *t, const Expr *list, const PtxSymbol *formal,
                            GArray *words)
{
    bool is_list = list && list->kind == EXPR_LIST;
    Value stack = t->stack_top;
    for (const Expr *actual = is_list ? list->first : list; actual;
         actual = is_list ? actual->next : NULL) {
        if (actual->symbol && !can_be_passed(t, actual->symbol))
            break;
        if (is_parameter(actual) && formal && is_unsized_parameter(formal)) {
            g_array_append_val(words, t->stack_top);
            stack = push_argument(t, actual->symbol);
        } else if (is_parameter(actual)) {
            for (unsigned i = 0; i < symbol_words(actual->symbol); i++)
                g_array_append_vals(words, &(Value){parameter_words(t, actual->symbol) + i}, 1);
        } else {
            Words value = read_operand(t, actual, passed_type(actual, formal));
            g_array_append_vals(words, value.at, value.count);
        }
        formal = formal ? formal->next : NULL;
    }
    if (formal && is_unsized_parameter(formal)) /* that argument may be left out */
        g_array_append_val(words, t->stack_top);
    return stack;
}

/* The function whose signature a call has, given its target, or for a call through a pointer, its
 * list or table of targets. NULL for a prototype. */
static const PtxFunction *first_function(const PtxSymbol *symbol)
{
    if (symbol && symbol->kind == SYMBOL_TARGETS && symbol->targets->first)
        symbol = symbol->targets->first->symbol;
    else if (symbol && symbol->relocations)
        symbol = symbol->relocations->address.symbol;
    return symbol ? symbol->function : NULL;
}

static bool is_discarded(const Expr *result)
{
    return result->kind == EXPR_NAME && g_str_equal(result->name, "_");
}

static uint32_t result_words(PtxTranslator *t, const Expr *results, const PtxSymbol *formal)
{
    uint32_t count = 0;
    for (const Expr *result = results ? results->first : NULL; result;
         result = result->next, formal = formal ? formal->next : NULL) {
        if (is_discarded(result) && formal)
            count += can_be_passed(t, formal) ? symbol_words(formal) : 0;
        else if (!result->symbol ||
                 !(is_parameter(result) || result->symbol->kind == SYMBOL_REGISTER))
            invalid(t, "a call's result must be a register or a parameter");
        else if (can_be_passed(t, result->symbol))
            count += symbol_words(result->symbol);
    }
    return count;
}

static void assign_results(PtxTranslator *t, const Expr *results, const PtxSymbol *formal,
                           const Value *word)
{
    for (const Expr *result = results ? results->first : NULL; result;
         result = result->next, formal = formal ? formal->next : NULL) {
        if (is_discarded(result)) {
            word += formal ? symbol_words(formal) : 0;
            continue;
        }
        Words value = NO_WORDS;
        for (unsigned i = 0; i < symbol_words(result->symbol); i++, word++) {
            if (is_parameter(result))
                build_move(&t->builder, parameter_words(t, result->symbol) + i, *word);
            else
                append(t, &value, WORDS(*word));
        }
        if (!is_parameter(result))
            assign(t, result, result->symbol->type, value);
    }
}

static bool call_fits(const Instr *call, const PtxFunction *function)
{
    return !function->is_kernel &&
           signature_words(function->parameters) == call->src_count - CALL_WORDS &&
           signature_words(function->results) == call->dst_count - 1;
}

/* Turns a call of a function that the driver provides, such as malloc, into its own operation. */
static void call_system(PtxTranslator *t, Instr *call, const char *name)
{
    for (const SystemCall *known = system_calls; known < system_calls + G_N_ELEMENTS(system_calls);
         known++) {
        if (!g_str_equal(known->name, name))
            continue;
        call->op.opcode = known->opcode;
        call->dst++, call->dst_count--;
        call->src += CALL_WORDS, call->src_count -= CALL_WORDS;
        if (call->dst_count != known->result_words || call->src_count != known->argument_words)
            invalid(t, "%s has the wrong parameters", name);
        return;
    }
    if (g_str_has_prefix(name, "cuda") || g_str_has_prefix(name, "__cudaCDP") ||
        g_str_has_prefix(name, "__cuda_syscall_cnp"))
        unsupported(t, "%s: calling the CUDA runtime from a kernel is not supported", name);
    else
        translator_fail(t, PTX_ERROR_LINK, "the function %s is not defined", name);
}

static void add_callee(PtxTranslator *t, Instr *call, PtxFunction *function)
{
    Routine *callee = routine_of(t, function);
    call->callees[call->callee_count++] = callee;
    if (!g_ptr_array_find(t->builder.routine->callees, callee, NULL))
        g_ptr_array_add(t->builder.routine->callees, callee);
}

static void find_callees(PtxTranslator *t, Instr *call, const Expr *target)
{
    PtxFunction *function = target->symbol ? target->symbol->function : NULL;
    const GPtrArray *pointees = function ? NULL : program_pointees(t->program);
    call->src[CALL_LINK] = read_scalar(t, target, TYPE_B32);
    call->callees =
        ARENA_NEW(&t->builder.routine->lowering->arena, Routine *, pointees ? pointees->len : 1);
    if (function && call_fits(call, function))
        add_callee(t, call, function);
    else if (function)
        invalid(t, "this call does not match the declaration of %s", target->name);
    for (unsigned i = 0; pointees && i < pointees->len; i++)
        if (call_fits(call, pointees->pdata[i]))
            add_callee(t, call, pointees->pdata[i]);
}

/* call (results), target, (arguments), prototype; where all but the target may be left out. */
void translate_call(PtxTranslator *t)
{
    Routine *routine = t->builder.routine;
    unsigned next = 0;
    const Expr *results = operand(t, 0)->kind == EXPR_LIST ? operand(t, next++) : NULL;
    const Expr *target = operand(t, next++);
    const PtxFunction *named = target->symbol ? target->symbol->function : NULL;
    bool has_arguments = next < operand_count(t) && operand(t, next)->kind != EXPR_NAME;
    const Expr *list = has_arguments ? operand(t, next++) : NULL;
    const PtxSymbol *signature = (named ? target : operand(t, next))->symbol;
    const PtxFunction *model = first_function(signature);
    const PtxSymbol *formal_results = model       ? model->results
                                      : signature ? signature->results
                                                  : NULL;
    const PtxSymbol *formals = model ? model->parameters : signature ? signature->parameters : NULL;
    g_autoptr(GArray) arguments = g_array_new(false, false, sizeof(Value));
    Value stack = read_arguments(t, list, formals, arguments);

    Instr *call =
        instr_new(routine, FORM(OP_CALL, TYPE_NONE), 1 + result_words(t, results, formal_results),
                  CALL_WORDS + arguments->len);
    if (t->error)
        return;
    call->src[CALL_STACK] = stack;
    for (unsigned i = 0; i < arguments->len; i++)
        call->src[CALL_WORDS + i] = g_array_index(arguments, Value, i);
    for (unsigned i = 0; i < call->dst_count; i++)
        call->dst[i] = new_word(routine);
    const Value *result = call->dst + 1;
    if (named && !named->body.text)
        call_system(t, call, target->name);
    else
        find_callees(t, call, target);
    instr_insert(&t->builder, call);
    assign_results(t, results, formal_results, result);
}
