/* special.c: the special registers, such as %tid. */
#include "sim/ptx/translate/special.h"

#include <string.h>

enum { ALL_AXES = 3 };

typedef enum {
    FROM_OPERATION, /* `detail` is a Special */
    FROM_TIMER,     /* likewise, of two words */
    FROM_TIMER_LOW,
    FROM_TIMER_HIGH,
    FROM_LAUNCH,      /* `detail` is a ConstantKind */
    FROM_LITERAL,     /* `detail` itself */
    FROM_LAUNCH_FLAG, /* likewise a ConstantKind, read as a predicate */
    FROM_TOTAL_SHARED,
    FROM_AGGREGATE_SHARED,
    FROM_RESERVED_SHARED,
} SpecialOrigin;

typedef struct special_register {
    const char *name;
    SpecialOrigin origin;
    unsigned detail;
    bool has_axes;
} SpecialRegister;

static const SpecialRegister specials[] = {
    {"%tid", FROM_OPERATION, SPECIAL_TID_X, true},
    {"%ctaid", FROM_OPERATION, SPECIAL_CTAID_X, true},
    {"%ntid", FROM_LAUNCH, CONSTANT_BLOCK_SIZE, true},
    {"%nctaid", FROM_LAUNCH, CONSTANT_GRID_SIZE, true},
    {"%laneid", FROM_OPERATION, SPECIAL_LANEID, false},
    {"%warpid", FROM_OPERATION, SPECIAL_WARPID, false},
    {"%nwarpid", FROM_LAUNCH, CONSTANT_WARPS_PER_SM, false},
    {"%smid", FROM_OPERATION, SPECIAL_SMID, false},
    {"%nsmid", FROM_LAUNCH, CONSTANT_SM_COUNT, false},
    {"%gridid", FROM_LAUNCH, CONSTANT_GRID_ID, false},
    {"%lanemask_eq", FROM_OPERATION, SPECIAL_LANEMASK_EQ, false},
    {"%lanemask_le", FROM_OPERATION, SPECIAL_LANEMASK_LE, false},
    {"%lanemask_lt", FROM_OPERATION, SPECIAL_LANEMASK_LT, false},
    {"%lanemask_ge", FROM_OPERATION, SPECIAL_LANEMASK_GE, false},
    {"%lanemask_gt", FROM_OPERATION, SPECIAL_LANEMASK_GT, false},
    {"%clock", FROM_OPERATION, SPECIAL_CLOCK, false},
    {"%clock_hi", FROM_TIMER_HIGH, SPECIAL_CLOCK, false},
    {"%clock64", FROM_TIMER, SPECIAL_CLOCK, false},
    {"%globaltimer", FROM_TIMER, SPECIAL_GLOBALTIMER, false},
    {"%globaltimer_lo", FROM_TIMER_LOW, SPECIAL_GLOBALTIMER, false},
    {"%globaltimer_hi", FROM_TIMER_HIGH, SPECIAL_GLOBALTIMER, false},
    {"%dynamic_smem_size", FROM_LAUNCH, CONSTANT_DYNAMIC_SHARED, false},
    {"%total_smem_size", FROM_TOTAL_SHARED, 0, false},
    {"%aggr_smem_size", FROM_AGGREGATE_SHARED, 0, false},
    {"%reserved_smem_offset_begin", FROM_LITERAL, 0, false},
    {"%reserved_smem_offset_0", FROM_LITERAL, 0, false},
    {"%reserved_smem_offset_1", FROM_LITERAL, 64, false},
    {"%reserved_smem_offset_end", FROM_RESERVED_SHARED, 0, false},
    {"%reserved_smem_offset_cap", FROM_RESERVED_SHARED, 0, false},
    {"%clusterid", FROM_OPERATION, SPECIAL_CLUSTERID_X, true},
    {"%nclusterid", FROM_LAUNCH, CONSTANT_CLUSTER_COUNT, true},
    {"%cluster_ctaid", FROM_OPERATION, SPECIAL_CLUSTER_CTAID_X, true},
    {"%cluster_nctaid", FROM_LAUNCH, CONSTANT_CLUSTER_SIZE, true},
    {"%cluster_ctarank", FROM_OPERATION, SPECIAL_CLUSTER_CTARANK, false},
    {"%cluster_nctarank", FROM_LAUNCH, CONSTANT_CLUSTER_SIZE, false},
    {"%current_graph_exec", FROM_LITERAL, 0, false},
    {"%is_explicit_cluster", FROM_LAUNCH_FLAG, CONSTANT_HAS_CLUSTERS, false},
};

static Words launch_constant(PtxTranslator *t, ConstantKind kind, uint64_t value)
{
    return WORDS(constant_value(t->builder.routine, (Constant){kind, TYPE_U32, value}));
}

/* The block's own shared memory, in whole units of allocation. */
static Words allocated_shared(PtxTranslator *t)
{
    uint32_t unit = t->builder.routine->lowering->options->compute_capability >= 80 ? 128 : 256;
    Words raised = launch_constant(t, CONSTANT_DYNAMIC_SHARED, t->kernel->shared_bytes + unit - 1);
    return WORDS(
        build_word(&t->builder, FORM(OP_AND, TYPE_B32), WORDS(raised.at[0], literal(t, -unit))));
}

static Words read_known(PtxTranslator *t, const SpecialRegister *special, unsigned axis)
{
    Op form = FORM(OP_SPECIAL, TYPE_U32);
    switch (special->origin) {
    case FROM_OPERATION:
        form.special = special->detail + axis;
        return WORDS(build_word(&t->builder, form, NO_WORDS));
    case FROM_TIMER:
    case FROM_TIMER_LOW:
    case FROM_TIMER_HIGH: {
        form.special = special->detail;
        Words time = build_pair(&t->builder, form, NO_WORDS);
        return special->origin == FROM_TIMER ? time
                                             : WORDS(time.at[special->origin == FROM_TIMER_HIGH]);
    }
    case FROM_LAUNCH:
        if (special->detail == CONSTANT_CLUSTER_SIZE && !special->has_axes)
            axis = ALL_AXES;
        return launch_constant(t, special->detail, axis);
    case FROM_LITERAL:
        return WORDS(literal(t, special->detail));
    case FROM_TOTAL_SHARED:
        return allocated_shared(t);
    case FROM_AGGREGATE_SHARED:
        return launch_constant(t, CONSTANT_DYNAMIC_SHARED,
                               t->kernel->shared_start + t->kernel->shared_bytes);
    case FROM_RESERVED_SHARED:
        return WORDS(literal(t, t->kernel->shared_start));
    case FROM_LAUNCH_FLAG:
        break;
    }
    return WORDS(
        build_compare(&t->builder, MOD_NE, TYPE_U32,
                      joined(launch_constant(t, special->detail, 0), WORDS(literal(t, 0)))));
}

static const SpecialRegister *find_special(const char *name)
{
    for (unsigned i = 0; i < G_N_ELEMENTS(specials); i++)
        if (g_str_equal(specials[i].name, name))
            return &specials[i];
    return NULL;
}

unsigned special_elements(const char *name)
{
    const SpecialRegister *special = find_special(name);
    return special && special->has_axes ? 4 : 1;
}

Words read_special(PtxTranslator *t, const Expr *expr, unsigned element)
{
    static const char components[] = "xyzwrgba";
    const char *suffix = expr->suffix;
    const char *letter = suffix && strlen(suffix) == 1 ? strchr(components, *suffix) : NULL;
    const SpecialRegister *special = find_special(expr->name);
    unsigned axis = letter ? (letter - components) % 4 : element;
    if (special && (!suffix || (letter && special->has_axes)))
        return axis == 3 ? WORDS(literal(t, 0)) : read_known(t, special, axis);

    guint64 number;
    if (g_str_has_prefix(expr->name, "%envreg") &&
        g_ascii_string_to_unsigned(expr->name + strlen("%envreg"), 10, 0, 31, &number, NULL))
        return launch_constant(t, CONSTANT_ENVREG, number);
    invalid(t, "%s%s%s is neither declared nor a special register that is supported", expr->name,
            suffix ? "." : "", suffix ? suffix : "");
    return NO_WORDS;
}
