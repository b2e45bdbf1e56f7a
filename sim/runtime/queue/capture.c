/* capture.c: CUDA's rules for stream capture. */
#include "sim/runtime/queue/capture.h"

static void enter(CaptureBranch *branch, Capture *capture)
{
    branch->capture = capture;
    branch->dependencies = g_ptr_array_new();
    g_ptr_array_add(capture->branches, branch);
}

static void reset_branch(void *data)
{
    CaptureBranch *branch = data;
    branch->capture = NULL;
    g_clear_pointer(&branch->dependencies, g_ptr_array_unref);
}

Status capture_begin(Context *context, CaptureBranch *branch, CaptureMode mode, Graph *graph,
                     Node *const *dependencies, size_t count)
{
    if (mode > CAPTURE_RELAXED || (graph && !graph_has_nodes(graph, dependencies, count)))
        return STATUS_INVALID_VALUE;
    if (branch->capture)
        return STATUS_ILLEGAL_STATE;
    Capture *capture = g_new(Capture, 1);
    *capture = (Capture){.id = ++context->serial,
                         .graph = graph ? graph : graph_new(context),
                         .owns_graph = !graph,
                         .mode = mode,
                         .thread = context_thread(context),
                         .branches = g_ptr_array_new_with_free_func(reset_branch)};
    graph_set_owned(capture->graph, true);
    g_ptr_array_add(context->captures, capture);
    enter(branch, capture);
    return capture_update_dependencies(branch, dependencies, count, true);
}

/* Whether the origin stream depends, directly or not, on all that the other streams have added. */
static bool all_joined(const Capture *capture)
{
    const CaptureBranch *first = capture->branches->pdata[0];
    g_autoptr(GHashTable) reached = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) to_visit = g_ptr_array_copy(first->dependencies, NULL, NULL);
    while (to_visit->len > 0) {
        Node *node = g_ptr_array_steal_index(to_visit, to_visit->len - 1);
        if (g_hash_table_add(reached, node))
            g_ptr_array_extend(to_visit, node->dependencies, NULL, NULL);
    }
    for (unsigned i = 1; i < capture->branches->len; i++) {
        const GPtrArray *dependencies =
            ((const CaptureBranch *)capture->branches->pdata[i])->dependencies;
        for (unsigned j = 0; j < dependencies->len; j++)
            if (!g_hash_table_contains(reached, dependencies->pdata[j]))
                return false;
    }
    return true;
}

/* Frees the capture. Returns its graph if `keep`, and otherwise NULL. */
static Graph *close_capture(Context *context, Capture *capture, bool keep)
{
    Graph *graph = capture->graph;
    if (keep || !capture->owns_graph)
        graph_set_owned(graph, false);
    else
        graph_free(graph);
    g_ptr_array_remove(context->captures, capture);
    g_ptr_array_unref(capture->branches);
    g_free(capture);
    return keep ? graph : NULL;
}

Status capture_end(Context *context, CaptureBranch *branch, Graph **graph)
{
    Capture *capture = branch->capture;
    if (!capture)
        return STATUS_ILLEGAL_STATE;
    if (capture->branches->pdata[0] != branch)
        return capture_invalidate(capture, STATUS_CAPTURE_UNMATCHED);

    Status status = STATUS_OK;
    if (capture->mode != CAPTURE_RELAXED && capture->thread != context_thread(context))
        status = STATUS_CAPTURE_WRONG_THREAD;
    else if (capture->invalidated)
        status = STATUS_CAPTURE_INVALIDATED;
    else if (!all_joined(capture))
        status = STATUS_CAPTURE_UNJOINED;
    Graph *result = close_capture(context, capture, status == STATUS_OK);
    if (graph)
        *graph = result;
    return status;
}

void capture_leave(Context *context, CaptureBranch *branch)
{
    Capture *capture = branch->capture;
    if (capture && capture->branches->pdata[0] == branch)
        close_capture(context, capture, false);
    else if (capture)
        g_ptr_array_remove(capture->branches, branch);
}

Status capture_add(CaptureBranch *branch, const Work *work)
{
    if (branch->capture->invalidated)
        return STATUS_CAPTURE_INVALIDATED;
    if (work->kind == WORK_HOST_CALL && work->host_call.callback)
        return capture_invalidate(branch->capture, STATUS_CAPTURE_UNSUPPORTED);
    Node *node;
    TRY(graph_add(branch->capture->graph, work, (Node **)branch->dependencies->pdata,
                  branch->dependencies->len, &node));
    return capture_update_dependencies(branch, &node, 1, true);
}

Status capture_update_dependencies(CaptureBranch *branch, Node *const *nodes, size_t count,
                                   bool replace)
{
    if (!branch->capture)
        return STATUS_ILLEGAL_STATE;
    if (!graph_has_nodes(branch->capture->graph, nodes, count))
        return STATUS_INVALID_VALUE;
    /* `nodes` may point into the old array, which cudaStreamGetCaptureInfo hands out. */
    g_autoptr(GPtrArray) old = branch->dependencies;
    branch->dependencies = replace ? g_ptr_array_new() : g_ptr_array_copy(old, NULL, NULL);
    for (size_t i = 0; i < count; i++)
        if (!g_ptr_array_find(branch->dependencies, nodes[i], NULL))
            g_ptr_array_add(branch->dependencies, nodes[i]);
    return STATUS_OK;
}

Status capture_join(CaptureBranch *branch, Capture *capture, const GPtrArray *nodes)
{
    if (capture->invalidated)
        return STATUS_CAPTURE_INVALIDATED;
    if (!branch->capture)
        enter(branch, capture);
    if (branch->capture != capture)
        return capture_invalidate(capture,
                                  capture_invalidate(branch->capture, STATUS_CAPTURE_MERGE));
    return capture_update_dependencies(branch, (Node **)nodes->pdata, nodes->len, false);
}

Capture *capture_find(const Context *context, uint64_t id)
{
    for (unsigned i = 0; i < context->captures->len; i++) {
        Capture *capture = context->captures->pdata[i];
        if (capture->id == id)
            return capture;
    }
    return NULL;
}

CaptureState capture_state(const CaptureBranch *branch)
{
    if (!branch->capture)
        return CAPTURE_NONE;
    return branch->capture->invalidated ? CAPTURE_INVALIDATED : CAPTURE_ACTIVE;
}

Status capture_invalidate(Capture *capture, Status status)
{
    capture->invalidated = true;
    return status;
}

bool capture_blocks_legacy(const Context *context, bool invalidate)
{
    bool blocks = false;
    for (unsigned i = 0; i < context->captures->len; i++) {
        Capture *capture = context->captures->pdata[i];
        for (unsigned j = 0; j < capture->branches->len; j++) {
            bool blocking = ((const CaptureBranch *)capture->branches->pdata[j])->blocking;
            capture->invalidated |= blocking && invalidate;
            blocks |= blocking;
        }
    }
    return blocks;
}

Status capture_check_synchronize(const Context *context)
{
    Status status = STATUS_OK;
    for (unsigned i = 0; i < context->captures->len; i++)
        status = capture_invalidate(context->captures->pdata[i], STATUS_CAPTURE_UNSUPPORTED);
    return status;
}

Status capture_check_unsafe(Context *context)
{
    const HostThread *thread = context_thread(context);
    Status status = STATUS_OK;
    for (unsigned i = 0; i < context->captures->len; i++) {
        Capture *capture = context->captures->pdata[i];
        bool forbidden =
            capture->thread == thread
                ? capture->mode != CAPTURE_RELAXED && thread->capture_mode != CAPTURE_RELAXED
                : capture->mode == CAPTURE_GLOBAL && thread->capture_mode == CAPTURE_GLOBAL;
        if (forbidden)
            status = capture_invalidate(capture, STATUS_CAPTURE_UNSUPPORTED);
    }
    return status;
}
