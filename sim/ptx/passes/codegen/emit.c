/* emit.c: writes the routines out as one array of operations. Branches become jumps or fall
 * through, and calls become moves and jumps. An unguarded tally is dropped if an issued operation
 * of its block can count its lines instead. */
#include "sim/ptx/passes/codegen/codegen.h"

static const uint32_t UNCOUNTED = UINT32_MAX;

typedef struct emitter {
    Lowering *lowering;
    Routine *routine;
    uint32_t line;
    GArray *ops, *constants, *cases, *lines;
    PtxLine *latest;               /* the last entry made for each of the Lowering's lines */
    GHashTable *constant_operands; /* by Value */
    GHashTable *returns;           /* by Routine: a GPtrArray of the calls that may reach it */
    /* Until resolve_labels, the target of a bra or of a case is an index of this list of
     * BasicBlocks. Each block's `mark` is the index of its first operation. */
    GPtrArray *labels;
    GPtrArray *tallies; /* the current block's tallies that no operation counts yet */
} Emitter;

static Operand operand_for(Emitter *e, Value value)
{
    if (value & VALUE_CONSTANT) {
        void *key = GUINT_TO_POINTER(value);
        if (!g_hash_table_contains(e->constant_operands, key)) {
            g_hash_table_insert(e->constant_operands, key, GUINT_TO_POINTER(e->constants->len));
            g_array_append_vals(e->constants, constant_of(e->routine, value), 1);
        }
        return OPERAND_CONSTANT | GPOINTER_TO_UINT(g_hash_table_lookup(e->constant_operands, key));
    }
    Operand slot = is_register(value) ? value_info(e->routine, value)->slot : PREDICATE_TRUE;
    return slot | (value & VALUE_NEGATED ? OPERAND_NEGATED : 0);
}

/* Has the next operation count the tally's lines. A line that unrolling or skipping a block has
 * given several tallies gets an entry for each. */
static void count_lines(Emitter *e, const Instr *tally)
{
    for (uint32_t i = tally->op.line; i < tally->op.line + tally->op.size; i++) {
        PtxLine *line = &g_array_index(e->lines, PtxLine, i), *latest = &e->latest[i];
        latest->iteration = latest->counted_by == e->ops->len ? latest->iteration + 1 : 0;
        latest->counted_by = e->ops->len;
        if (line->counted_by == UNCOUNTED)
            *line = *latest;
        else
            g_array_append_val(e->lines, *latest);
    }
}

static void count_waiting_lines(Emitter *e)
{
    for (unsigned i = 0; i < e->tallies->len; i++)
        count_lines(e, e->tallies->pdata[i]);
    g_ptr_array_set_size(e->tallies, 0);
}

/* The pointer is valid until the next operation is added. */
static Op *add_op(Emitter *e, Op op, Unit unit, Value guard)
{
    if (unit != UNIT_NONE)
        count_waiting_lines(e);
    op.unit = unit;
    op.guard = operand_for(e, guard);
    op.line = e->line;
    g_array_append_val(e->ops, op);
    return &g_array_index(e->ops, Op, e->ops->len - 1);
}

static void add_tally(Emitter *e, Instr *tally, Value guard)
{
    if (guard == VALUE_TRUE) {
        g_ptr_array_add(e->tallies, tally);
    } else if (guard != VALUE_FALSE) {
        count_lines(e, tally);
        add_op(e, FORM(OP_TALLY, TYPE_NONE), UNIT_NONE, guard);
    }
}

static void add_move(Emitter *e, Operand dst, Operand src, Unit unit)
{
    if (dst == REGISTER_SINK)
        return;
    Op *move = add_op(e, FORM(OP_MOV, TYPE_B32), unit, VALUE_TRUE);
    move->dst[move->dst_count++] = dst;
    move->src[move->src_count++] = src;
}

static uint32_t label_of(Emitter *e, BasicBlock *block)
{
    g_ptr_array_add(e->labels, block);
    return e->labels->len - 1;
}

/* A jump to a block that only exits becomes an exit. */
static void add_jump(Emitter *e, BasicBlock *target, Value guard)
{
    if (!block_only_exits(target)) {
        uint32_t label = label_of(e, target);
        add_op(e, FORM(OP_BRA, TYPE_NONE), UNIT_CONTROL, guard)->target = label;
        return;
    }
    for (Instr *tally = target->first; tally != target->last; tally = tally->next)
        add_tally(e, tally, guard);
    add_op(e, FORM(OP_EXIT, TYPE_NONE), UNIT_CONTROL, guard);
}

/* A back edge is always the guarded jump, so that threads that exit a loop wait for those that
 * repeat it. */
static void emit_branch(Emitter *e, const BasicBlock *block)
{
    BasicBlock *taken = block->successors[0],
               *otherwise = block->successors[block->successor_count - 1];
    if (block->successor_count == 2) {
        Value guard = block->last->guard;
        if (taken->index == block->index + 1 || otherwise->index <= block->index) {
            guard = negated(guard);
            taken = otherwise;
            otherwise = block->successors[0];
        }
        add_jump(e, taken, guard);
    }
    if (otherwise->index != block->index + 1)
        add_jump(e, otherwise, VALUE_TRUE);
}

static void add_case(Emitter *e, uint32_t key, BasicBlock *target)
{
    SwitchCase added = {key, label_of(e, target)};
    g_array_append_val(e->cases, added);
}

/* Adds a switch whose cases are all those from `first_case` on. */
static void add_switch(Emitter *e, Operand key, uint32_t first_case)
{
    Op *op = add_op(e, FORM(OP_SWITCH, TYPE_U32), UNIT_CONTROL, VALUE_TRUE);
    op->src[op->src_count++] = key;
    op->first_case = first_case;
    op->case_count = e->cases->len - first_case;
}

/* An operand is passed by a move into a call slot, here, and a move out of it, in `receive`. Only
 * the second is timed as a machine instruction. */
static void send(Emitter *e, const Instr *instr, unsigned first)
{
    for (unsigned i = first; i < instr->src_count; i++)
        add_move(e, FIRST_CALL_SLOT + i, operand_for(e, instr->src[i]), UNIT_NONE);
}

static void receive(Emitter *e, const Instr *instr, unsigned first_slot)
{
    for (unsigned i = 0; i < instr->dst_count; i++)
        add_move(e, operand_for(e, instr->dst[i]), FIRST_CALL_SLOT + first_slot + i, UNIT_ALU);
}

/* A call's return address is its own number, which the callee's return switches on. Its `block` has
 * been replaced by a label for the operation after the call. */
static void emit_call(Emitter *e, Instr *call)
{
    send(e, call, CALL_STACK);
    add_move(e, FIRST_CALL_SLOT + CALL_LINK, operand_for(e, immediate(e->routine, call->mark)),
             UNIT_ALU);
    if (call->callee_count == 1 &&
        is_immediate(e->routine, call->src[CALL_LINK], call->callees[0]->address)) {
        add_jump(e, block_at(call->callees[0], 0), VALUE_TRUE);
    } else {
        uint32_t first_case = e->cases->len;
        for (uint32_t i = 0; i < call->callee_count; i++)
            add_case(e, call->callees[i]->address, block_at(call->callees[i], 0));
        add_switch(e, operand_for(e, call->src[CALL_LINK]), first_case);
    }
    call->block->mark = e->ops->len;
    receive(e, call, CALL_STACK);
}

static void emit_return(Emitter *e, const Instr *instr)
{
    send(e, instr, CALL_STACK);
    const GPtrArray *calls = g_hash_table_lookup(e->returns, e->routine);
    uint32_t first_case = e->cases->len;
    for (unsigned i = 0; calls && i < calls->len; i++) {
        const Instr *call = calls->pdata[i];
        add_case(e, call->mark, call->block);
    }
    add_switch(e, operand_for(e, instr->src[CALL_LINK]), first_case);
}

static void emit_plain(Emitter *e, const Instr *instr)
{
    Op op = instr->op;
    op.dst_count = instr->dst_count;
    op.src_count = instr->src_count;
    for (unsigned i = 0; i < instr->dst_count; i++)
        op.dst[i] = operand_for(e, instr->dst[i]);
    for (unsigned i = 0; i < instr->src_count; i++)
        op.src[i] = operand_for(e, instr->src[i]);
    add_op(e, op, instr->fused ? UNIT_NONE : op.unit, instr->guard);
}

/* Its accumulators go into carriers: see wgmma.h. */
static void emit_wgmma(Emitter *e, const Instr *instr)
{
    Instr product = *instr;
    product.src_count -= product.dst_count;
    product.dst_count = 0;
    for (uint32_t first = 0; first < instr->dst_count; first += MAX_DESTINATIONS) {
        uint32_t count = MIN(instr->dst_count - first, MAX_DESTINATIONS);
        emit_plain(e, &(Instr){.op = FORM(OP_FILLER, TYPE_NONE),
                               .dst = instr->dst + first,
                               .src = instr->src + product.src_count + first,
                               .dst_count = count,
                               .src_count = count,
                               .guard = instr->guard,
                               .fused = true});
    }
    emit_plain(e, &product);
}

static void emit_instr(Emitter *e, const BasicBlock *block, Instr *instr)
{
    uint32_t first_case = e->cases->len;
    e->line = instr->op.line;
    switch (instr->op.opcode) {
    case OP_TALLY:
        add_tally(e, instr, instr->guard);
        break;
    case OP_BRA:
        emit_branch(e, block);
        break;
    case OP_SWITCH:
        for (uint32_t i = 0; i < block->successor_count; i++)
            add_case(e, i, block->successors[i]);
        add_switch(e, operand_for(e, instr->src[0]), first_case);
        break;
    case OP_CALL:
        emit_call(e, instr);
        break;
    case OP_ENTER:
        receive(e, instr, CALL_LINK);
        break;
    case OP_RETURN:
        emit_return(e, instr);
        break;
    case OP_WGMMA:
        emit_wgmma(e, instr);
        break;
    default:
        emit_plain(e, instr);
    }
}

static void emit_block(Emitter *e, BasicBlock *block)
{
    block->mark = e->ops->len;
    FOR_EACH_INSTR (instr, block)
        emit_instr(e, block, instr);
    if (e->tallies->len > 0) {
        count_waiting_lines(e);
        add_op(e, FORM(OP_TALLY, TYPE_NONE), UNIT_NONE, VALUE_TRUE);
    }
}

static void note_call(Emitter *e, Instr *call, uint32_t number)
{
    call->mark = number;
    call->block = ARENA_NEW(&e->lowering->arena, BasicBlock, 1);
    for (uint32_t i = 0; i < call->callee_count; i++) {
        if (!g_hash_table_contains(e->returns, call->callees[i]))
            g_hash_table_insert(e->returns, call->callees[i], g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(e->returns, call->callees[i]), call);
    }
}

static void number_calls(Emitter *e)
{
    uint32_t number = 0;
    for (unsigned r = 0; r < e->lowering->routines->len; r++) {
        const Routine *routine = e->lowering->routines->pdata[r];
        FOR_EACH_BLOCK (block, routine)
            FOR_EACH_INSTR (instr, block)
                if (instr->op.opcode == OP_CALL)
                    note_call(e, instr, ++number);
    }
}

static void resolve_labels(Emitter *e)
{
    BasicBlock *const *labels = (BasicBlock *const *)e->labels->pdata;
    for (unsigned i = 0; i < e->ops->len; i++) {
        Op *op = &g_array_index(e->ops, Op, i);
        if (op->opcode == OP_BRA)
            op->target = labels[op->target]->mark;
    }
    for (unsigned i = 0; i < e->cases->len; i++) {
        SwitchCase *choice = &g_array_index(e->cases, SwitchCase, i);
        choice->target = labels[choice->target]->mark;
    }
}

/* Unreachable lines are counted by a trap at the end of the kernel, which never runs either. */
static void count_unreachable_lines(Emitter *e)
{
    bool any = false;
    for (unsigned i = 0; i < e->lines->len; i++) {
        PtxLine *line = &g_array_index(e->lines, PtxLine, i);
        any |= line->counted_by == UNCOUNTED;
        line->counted_by = MIN(line->counted_by, e->ops->len);
    }
    if (any)
        add_op(e, FORM(OP_TRAP, TYPE_NONE), UNIT_CONTROL, VALUE_TRUE);
}

bool emit_kernel(Lowering *lowering, Kernel *kernel)
{
    g_autoptr(GHashTable) constant_operands = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) returns =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GPtrArray) labels = g_ptr_array_new();
    g_autoptr(GPtrArray) tallies = g_ptr_array_new();
    Emitter e = {.lowering = lowering,
                 .ops = g_array_new(false, false, sizeof(Op)),
                 .constants = g_array_new(false, false, sizeof(Constant)),
                 .cases = g_array_new(false, false, sizeof(SwitchCase)),
                 .lines = g_array_copy(lowering->lines),
                 .constant_operands = constant_operands,
                 .returns = returns,
                 .labels = labels,
                 .tallies = tallies};
    for (unsigned i = 0; i < e.lines->len; i++)
        g_array_index(e.lines, PtxLine, i).counted_by = UNCOUNTED;
    g_autofree PtxLine *latest = e.latest =
        g_memdup2(e.lines->data, e.lines->len * sizeof(PtxLine));
    number_calls(&e);
    for (unsigned r = 0; r < lowering->routines->len; r++) {
        e.routine = lowering->routines->pdata[r];
        kernel->entry = e.ops->len;
        FOR_EACH_BLOCK (block, e.routine)
            emit_block(&e, block);
    }
    resolve_labels(&e);
    count_unreachable_lines(&e);

    kernel->op_count = e.ops->len;
    kernel->constant_count = e.constants->len;
    kernel->line_count = e.lines->len;
    kernel->ops = (Op *)g_array_free(e.ops, false);
    kernel->constants = (Constant *)g_array_free(e.constants, false);
    kernel->cases = (SwitchCase *)g_array_free(e.cases, false);
    kernel->lines = (PtxLine *)g_array_free(e.lines, false);
    return kernel->constant_count <= OPERAND_CONSTANT;
}
