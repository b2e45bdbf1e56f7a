/* listing.c: formats the operations of a lowered kernel. */
#include "sim/isa/listing.h"

#include "sim/isa/names.h"

#include <inttypes.h>

static const char *const unit_names[UNIT_COUNT] = {
    [UNIT_NONE] = "+",          [UNIT_ALU] = "alu",         [UNIT_FP32] = "fp32",
    [UNIT_IMAD] = "imad",       [UNIT_FP16] = "fp16",       [UNIT_FP64] = "fp64",
    [UNIT_SFU] = "sfu",         [UNIT_UNIFORM] = "uniform", [UNIT_SPECIAL] = "special",
    [UNIT_TENSOR] = "tensor",   [UNIT_LSU] = "lsu",         [UNIT_CONSTANT] = "constant",
    [UNIT_CONTROL] = "control",
};

const char *unit_name(Unit unit)
{
    return unit_names[unit];
}

static const char *const special_names[] = {
    "tid.x",           "tid.y",           "tid.z",           "ctaid.x",
    "ctaid.y",         "ctaid.z",         "clusterid.x",     "clusterid.y",
    "clusterid.z",     "cluster_ctaid.x", "cluster_ctaid.y", "cluster_ctaid.z",
    "cluster_ctarank", "laneid",          "warpid",          "smid",
    "lanemask_eq",     "lanemask_le",     "lanemask_lt",     "lanemask_ge",
    "lanemask_gt",     "clock",           "globaltimer",
};
static_assert(G_N_ELEMENTS(special_names) == SPECIAL_GLOBALTIMER + 1, "each Special needs a name");

static void list_constant(GString *text, const Constant *constant)
{
    static const char *const names[] = {
        [CONSTANT_ARGUMENT] = "argument",
        [CONSTANT_MEMORY] = "constant",
        [CONSTANT_BLOCK_SIZE] = "ntid",
        [CONSTANT_GRID_SIZE] = "nctaid",
        [CONSTANT_CLUSTER_SIZE] = "cluster_nctaid",
        [CONSTANT_CLUSTER_COUNT] = "nclusterid",
        [CONSTANT_HAS_CLUSTERS] = "is_explicit_cluster",
        [CONSTANT_DYNAMIC_SHARED] = "dynamic_smem_size",
        [CONSTANT_SM_COUNT] = "nsmid",
        [CONSTANT_WARPS_PER_SM] = "nwarpid",
        [CONSTANT_GRID_ID] = "gridid",
        [CONSTANT_ENVREG] = "envreg",
    };
    if (constant->kind == CONSTANT_IMMEDIATE)
        g_string_append_printf(text, constant->value < 10 ? "%" PRIu64 : "0x%" PRIx64,
                               constant->value);
    else
        g_string_append_printf(text, "%s[%" PRIu64 "]", names[constant->kind], constant->value);
}

static void list_operand(GString *text, const Kernel *kernel, Operand operand)
{
    if (operand_is_constant(operand))
        list_constant(text, &kernel->constants[constant_index(operand)]);
    else if (operand == REGISTER_SINK || operand == PREDICATE_SINK)
        g_string_append_c(text, '_');
    else if (!operand_is_predicate(operand))
        g_string_append_printf(text, "r%u", operand);
    else if (predicate_index(operand) == predicate_index(PREDICATE_TRUE))
        g_string_append(text, operand & OPERAND_NEGATED ? "false" : "true");
    else
        g_string_append_printf(text, "%sp%u", operand & OPERAND_NEGATED ? "!" : "",
                               predicate_index(operand));
}

static void list_operands(GString *text, const Kernel *kernel, const Operand *operands,
                          unsigned count)
{
    for (unsigned i = 0; i < count; i++) {
        g_string_append(text, i == 0 ? " " : ", ");
        list_operand(text, kernel, operands[i]);
    }
}

static void list_form(GString *text, const Op *op)
{
    g_string_append_printf(text, " %s", opcode_name(op->opcode));
    if (op->space != SPACE_GENERIC)
        g_string_append_printf(text, ".%s", space_name(op->space));
    if (op->m)
        g_string_append_printf(text, op->k ? ".m%un%uk%u" : ".m%un%u", op->m, op->n, op->k);
    for (Modifier modifier = 0; modifier < MODIFIER_COUNT; modifier++)
        if (op_has(op, modifier))
            g_string_append_printf(text, ".%s", modifier_name(modifier));
    if (op->vector > 1)
        g_string_append_printf(text, ".v%u", op->vector);
    for (unsigned i = 0; i < MAX_TYPES && op->types[i] != TYPE_NONE; i++)
        g_string_append_printf(text, ".%s", type_name(op->types[i]));
}

static void list_details(GString *text, const Kernel *kernel, const Op *op)
{
    if (op->offset != 0)
        g_string_append_printf(text, " offset %+d", op->offset);
    if (op->size != 0)
        g_string_append_printf(text, " size %u", op->size);
    if (op->aggregated)
        g_string_append(text, " aggregated");
    if (op->opcode == OP_SPECIAL)
        g_string_append_printf(text, " %%%s", special_names[op->special]);
    if (op->opcode == OP_BRA)
        g_string_append_printf(text, " to %u", op->target);
    for (uint32_t i = op->first_case; i < op->first_case + op->case_count; i++)
        g_string_append_printf(text, ", %u to %u", kernel->cases[i].key, kernel->cases[i].target);
}

void op_listing(GString *text, const Kernel *kernel, const Op *op)
{
    if (op->guard != PREDICATE_TRUE) {
        g_string_append(text, " @");
        list_operand(text, kernel, op->guard);
    }
    list_operands(text, kernel, op->dst, op->dst_count);
    if (op->dst_count > 0)
        g_string_append(text, " =");
    list_form(text, op);
    list_operands(text, kernel, op->src, op->src_count);
    list_details(text, kernel, op);
}

static void list_op(GString *text, const Kernel *kernel, const Op *op)
{
    g_string_append_printf(text, "%6u %6u  %-8s", (unsigned)(op - kernel->ops),
                           kernel->lines[op->line].number, unit_names[op->unit]);
    op_listing(text, kernel, op);
    g_string_append_c(text, '\n');
}

char *kernel_listing(const Kernel *kernel)
{
    GString *text = g_string_new(NULL);
    g_string_append_printf(text, "%s: starts at %u; %u slots, %u shared bytes, %u local bytes\n",
                           kernel->symbol, kernel->entry, kernel->register_count,
                           kernel->shared_bytes, kernel->local_bytes);
    g_string_append(text, " index   line  unit     operation\n");
    for (uint32_t i = 0; i < kernel->op_count; i++)
        list_op(text, kernel, &kernel->ops[i]);
    return g_string_free(text, false);
}
