/* calls.c: the call graph and the calling convention. A routine's slots lie above those of all its
 * callees, so only a recursive call has to save any. */
#include "sim/base/bits.h"
#include "sim/ptx/ir/liveness.h"
#include "sim/ptx/passes/codegen/codegen.h"

/* Tarjan's algorithm for strongly connected components, which finishes callees first. */
typedef struct component_search {
    GHashTable *numbers; /* the order of first visits, from 1 */
    GPtrArray *open, *sorted;
    uint32_t groups;
} ComponentSearch;

static uint32_t visit(ComponentSearch *search, Routine *routine)
{
    uint32_t number = g_hash_table_size(search->numbers) + 1, lowest = number;
    g_hash_table_insert(search->numbers, routine, GUINT_TO_POINTER(number));
    g_ptr_array_add(search->open, routine);
    for (unsigned i = 0; i < routine->callees->len; i++) {
        Routine *callee = routine->callees->pdata[i];
        uint32_t reached = GPOINTER_TO_UINT(g_hash_table_lookup(search->numbers, callee));
        if (reached == 0)
            reached = visit(search, callee);
        if (callee->group == 0)
            lowest = MIN(lowest, reached);
    }
    if (lowest == number) {
        search->groups++;
        while (routine->group == 0) {
            Routine *member = g_ptr_array_steal_index(search->open, search->open->len - 1);
            member->group = search->groups;
            g_ptr_array_add(search->sorted, member);
        }
    }
    return lowest;
}

void order_routines(Lowering *lowering)
{
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) open = g_ptr_array_new();
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    visit(&(ComponentSearch){numbers, open, sorted, 0}, lowering->routines->pdata[0]);
    for (unsigned i = 0; i < sorted->len; i++)
        lowering->routines->pdata[i] = sorted->pdata[i];
}

static bool may_reenter(const Routine *routine, const Instr *call)
{
    for (uint32_t i = 0; i < call->callee_count; i++)
        if (call->callees[i]->group == routine->group)
            return true;
    return false;
}

/* Pushes `values` before the call and pops them after it, and returns the bytes that they take. The
 * pops use the stack pointer that the call returns, since every slot may have changed. */
static uint32_t save_values(Routine *routine, Instr *call, const GArray *values)
{
    Builder before = builder_before(routine, call);
    Builder after = {routine, call->block, call->next, call->op.line};
    Value zero = immediate(routine, 0), top = call->src[CALL_STACK];
    int32_t bytes = (int32_t)round_up(4 * (uint64_t)values->len, STACK_ALIGNMENT);
    for (int32_t i = 0; i < (int32_t)values->len; i++) {
        Value value = g_array_index(values, Value, i), word = value;
        if (value & VALUE_PREDICATE)
            word = build_word(&before, FORM(OP_SELP, TYPE_B32),
                              WORDS(immediate(routine, 1), zero, value));
        build(&before, stack_access(OP_ST, 4 * i), NO_WORDS, WORDS(top, zero, word));
        build(&after, stack_access(OP_LD, 4 * i - bytes), WORDS(word), WORDS(call->dst[0], zero));
        if (value & VALUE_PREDICATE)
            build(&after, with(FORM(OP_SETP, TYPE_B32), MOD_NE),
                  WORDS(value, new_predicate(routine)), WORDS(word, zero));
    }
    call->src[CALL_STACK] =
        build_word(&before, FORM(OP_ADD, TYPE_S32), WORDS(top, immediate(routine, bytes)));
    return bytes;
}

static void list_live_across(const Routine *routine, LiveSegment **ranges, uint32_t value_count,
                             const Instr *call, GArray *values)
{
    g_array_set_size(values, 0);
    for (Value value = 1; value < value_count; value++) {
        const LiveSegment *segment = ranges[value];
        while (segment && segment->last <= call->mark)
            segment = segment->next;
        bool is_live = segment && segment->first <= call->mark;
        for (unsigned i = 0; i < call->dst_count && is_live; i++)
            is_live = value_index(call->dst[i]) != value;
        Value flagged = value | (value_info(routine, value)->is_predicate ? VALUE_PREDICATE : 0);
        if (is_live)
            g_array_append_val(values, flagged);
    }
}

void save_around_recursion(Routine *routine)
{
    routine->recurses = false;
    for (unsigned i = 0; i < routine->callees->len; i++)
        routine->recurses |= ((Routine *)routine->callees->pdata[i])->group == routine->group;
    if (!routine->recurses)
        return;

    g_auto(Liveness) liveness;
    liveness_find(&liveness, routine);
    LiveSegment **ranges = liveness_ranges(&liveness);
    g_autoptr(GArray) values = g_array_new(false, false, sizeof(Value));
    uint32_t most = 0;
    FOR_EACH_BLOCK (block, routine)
        FOR_EACH_INSTR (instr, block)
            if (may_reenter(routine, instr)) {
                list_live_across(routine, ranges, liveness.value_count, instr, values);
                uint32_t bytes = save_values(routine, instr, values);
                most = MAX(most, bytes);
            }
    routine->frame_bytes += most;
}

/* One past the last of the slots that pass a call's operands. */
static uint32_t call_slot_end(const Lowering *lowering)
{
    uint32_t words = 0;
    for (unsigned i = 0; i < lowering->routines->len; i++)
        FOR_EACH_BLOCK (block, (Routine *)lowering->routines->pdata[i])
            FOR_EACH_INSTR (instr, block)
                if (instr->op.opcode >= OP_CALL)
                    words = MAX(words, MAX(instr->src_count,
                                           instr->dst_count + (instr->op.opcode == OP_CALL)));
    return FIRST_CALL_SLOT + words;
}

/* The slots and stack that a group of routines needs, with all that it calls. */
typedef struct group_needs {
    uint32_t register_end, predicate_end, stack_bytes;
} GroupNeeds;

static void include(GroupNeeds *needs, GroupNeeds more)
{
    needs->register_end = MAX(needs->register_end, more.register_end);
    needs->predicate_end = MAX(needs->predicate_end, more.predicate_end);
    needs->stack_bytes = MAX(needs->stack_bytes, more.stack_bytes);
}

bool place_routines(Lowering *lowering, Kernel *kernel)
{
    Routine *const *routines = (Routine *const *)lowering->routines->pdata;
    unsigned count = lowering->routines->len;
    g_autofree GroupNeeds *groups = g_new0(GroupNeeds, count + 1);
    const GroupNeeds least = {call_slot_end(lowering), predicate_index(PREDICATE_SINK) + 1, 0};
    for (unsigned first = 0, end = 0; first < count; first = end) {
        GroupNeeds below = least, *own = &groups[routines[first]->group];
        for (; end < count && routines[end]->group == routines[first]->group; end++)
            for (unsigned i = 0; i < routines[end]->callees->len; i++)
                include(&below, groups[((Routine *)routines[end]->callees->pdata[i])->group]);
        uint32_t stack_bytes = below.stack_bytes;
        for (unsigned i = first; i < end; i++) {
            Routine *routine = routines[i];
            if (!allocate_slots(routine, below.register_end, below.predicate_end))
                return false;
            stack_bytes += routine->frame_bytes;
            include(own, (GroupNeeds){below.register_end + routine->register_count,
                                      below.predicate_end + routine->predicate_count, stack_bytes});
            kernel->unbounded_stack |= routine->recurses || routine->allocates;
        }
        kernel->register_count = own->register_end;
        kernel->predicate_count = own->predicate_end;
        kernel->local_bytes = own->stack_bytes;
    }
    return kernel->register_count <= MAX_SLOTS;
}
