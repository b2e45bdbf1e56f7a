/* graph.c: the entry points for graphs' structure, and for launching them. See also graph_node.c.
 */
#include "sim/api/graph.h"

#include "sim/api/entry.h"

#include <stdio.h>
#include <string.h>

enum { INSTANTIATE_ERROR = 1, INSTANTIATE_FOR_DEVICE = 4, MOVE_REFERENCES = 1 };

static Status destroy_graph(Context *context, Graph *graph)
{
    TRY(check_graph(context, graph));
    return graph->owned ? STATUS_INVALID_VALUE : handle_remove(context, HANDLE_GRAPH, graph);
}

static Status clone_graph(const Context *context, Graph **clone, const Graph *graph)
{
    TRY(check_graph(context, graph));
    TRY(graph_check_no_memory_nodes(graph));
    return GIVE(clone, graph_clone(graph));
}

static Status destroy_node(Context *context, Node *node)
{
    TRY(check_node(context, node));
    for (unsigned i = 0; i < context->captures->len; i++)
        if (((const Capture *)context->captures->pdata[i])->graph == node->graph)
            return STATUS_CAPTURE_UNSUPPORTED;
    TRY(graph_check_no_memory_nodes(node->graph));
    graph_remove(node);
    return STATUS_OK;
}

static Status find_in_clone(const Context *context, Node **copy, const Node *node,
                            const Graph *clone)
{
    TRY(check_node(context, node));
    TRY(check_graph(context, clone));
    TRY(GIVE(copy, graph_find_copy(clone, node)));
    return *copy ? STATUS_OK : STATUS_INVALID_VALUE;
}

BOTH(API, cudaGraphCreate, cuGraphCreate, (Graph * *graph, unsigned flags),
     THEN(check_flags(flags, 0), GIVE(graph, graph_new(context))))
BOTH(API, cudaGraphClone, cuGraphClone, (Graph * *clone, Graph *graph),
     clone_graph(context, clone, graph))
BOTH(API, cudaGraphDestroy, cuGraphDestroy, (Graph * graph), destroy_graph(context, graph))
BOTH(API, cudaGraphDestroyNode, cuGraphDestroyNode, (Node * node), destroy_node(context, node))
BOTH(API, cudaGraphNodeFindInClone, cuGraphNodeFindInClone,
     (Node * *copy, Node *node, Graph *clone), find_in_clone(context, copy, node, clone))
BOTH(API, cudaGraphNodeGetType, cuGraphNodeGetType, (Node * node, WorkKind *kind),
     THEN(check_node(context, node), GIVE(kind, node->work.kind)))

/* ---- Nodes and edges ---- */

Status accept_edge_data(const EdgeData *data, size_t count)
{
    for (size_t i = 0; data && i < count; i++)
        if (memcmp(&data[i], &(EdgeData){0}, sizeof *data) != 0)
            console_warn_of_program(
                "cudaGraphEdgeData is ignored: a node starts only when those before it have ended");
    return STATUS_OK;
}

/* If `place` is NULL, returns the number of nodes in `count`. Otherwise fills `place` with as many
 * nodes as fit, padded with NULL. */
static Status give_nodes(const GPtrArray *nodes, Node **place, EdgeData *edge_data, size_t *count)
{
    if (!count)
        return STATUS_INVALID_VALUE;
    for (size_t i = 0; place && i < *count; i++)
        place[i] = i < nodes->len ? nodes->pdata[i] : NULL;
    if (edge_data)
        memset(edge_data, 0, *count * sizeof *edge_data);
    *count = place ? MIN(*count, nodes->len) : nodes->len;
    return STATUS_OK;
}

/* Returns the nodes that directly depend on `earlier`, or the root nodes if that is NULL. */
static Status give_dependents(const Graph *graph, const Node *earlier, Node **place,
                              EdgeData *edge_data, size_t *count)
{
    g_autoptr(GPtrArray) dependents = g_ptr_array_new();
    for (unsigned i = 0; i < graph->nodes->len; i++) {
        Node *node = graph->nodes->pdata[i];
        if (earlier ? g_ptr_array_find(node->dependencies, earlier, NULL)
                    : node->dependencies->len == 0)
            g_ptr_array_add(dependents, node);
    }
    return give_nodes(dependents, place, edge_data, count);
}

static Status give_edges(const Graph *graph, Node **from, Node **to, EdgeData *edge_data,
                         size_t *count)
{
    if (!count || !from != !to)
        return STATUS_INVALID_VALUE;
    g_autoptr(GPtrArray) starts = g_ptr_array_new();
    g_autoptr(GPtrArray) ends = g_ptr_array_new();
    for (unsigned i = 0; i < graph->nodes->len; i++) {
        Node *node = graph->nodes->pdata[i];
        g_ptr_array_extend(starts, node->dependencies, NULL, NULL);
        while (ends->len < starts->len)
            g_ptr_array_add(ends, node);
    }
    TRY(give_nodes(starts, from, edge_data, &(size_t){*count}));
    return give_nodes(ends, to, NULL, count);
}

BOTH(API, cudaGraphGetNodes, cuGraphGetNodes, (Graph * graph, Node **nodes, size_t *count),
     THEN(check_graph(context, graph), give_nodes(graph->nodes, nodes, NULL, count)))
BOTH(API, cudaGraphGetRootNodes, cuGraphGetRootNodes, (Graph * graph, Node **nodes, size_t *count),
     THEN(check_graph(context, graph), give_dependents(graph, NULL, nodes, NULL, count)))

RUNTIME_API(abi12_cudaGraphGetEdges, (Graph * graph, Node **from, Node **to, size_t *count),
            THEN(check_graph(context, graph), give_edges(graph, from, to, NULL, count)))
REVISED_API(cudaGraphGetEdges,
            (Graph * graph, Node **from, Node **to, EdgeData *data, size_t *count),
            THEN(check_graph(context, graph), give_edges(graph, from, to, data, count)))

RUNTIME_API(abi12_cudaGraphNodeGetDependencies, (Node * node, Node **nodes, size_t *count),
            THEN(check_node(context, node), give_nodes(node->dependencies, nodes, NULL, count)))
REVISED_API(cudaGraphNodeGetDependencies,
            (Node * node, Node **nodes, EdgeData *data, size_t *count),
            THEN(check_node(context, node), give_nodes(node->dependencies, nodes, data, count)))

RUNTIME_API(abi12_cudaGraphNodeGetDependentNodes, (Node * node, Node **nodes, size_t *count),
            THEN(check_node(context, node), give_dependents(node->graph, node, nodes, NULL, count)))
REVISED_API(cudaGraphNodeGetDependentNodes,
            (Node * node, Node **nodes, EdgeData *data, size_t *count),
            THEN(check_node(context, node), give_dependents(node->graph, node, nodes, data, count)))

#define EDGE_SETTER(name, present)                                                                 \
    RUNTIME_API(                                                                                   \
        abi12_##name, (Graph * graph, Node * *from, Node * *to, size_t count),                     \
        THEN(check_graph(context, graph), graph_set_edges(graph, from, to, count, present)))       \
    REVISED_API(name, (Graph * graph, Node * *from, Node * *to, EdgeData * data, size_t count),    \
                THEN(THEN(check_graph(context, graph), accept_edge_data(data, count)),             \
                     graph_set_edges(graph, from, to, count, present)))

EDGE_SETTER(cudaGraphAddDependencies, true)
EDGE_SETTER(cudaGraphRemoveDependencies, false)

static const char *label_of(const Work *work)
{
    static const char *const kinds[] = {[WORK_COPY] = "copy",
                                        [WORK_MEMSET] = "memset",
                                        [WORK_HOST_CALL] = "host function",
                                        [WORK_GRAPH] = "child graph",
                                        [WORK_EMPTY] = "empty",
                                        [WORK_WAIT] = "event wait",
                                        [WORK_RECORD] = "event record",
                                        [WORK_ALLOCATE] = "allocation",
                                        [WORK_FREE] = "free"};
    return work->kind == WORK_LAUNCH ? work->launch.function->name : kinds[work->kind];
}

static Status write_dot(const Graph *graph, const char *path)
{
    FILE *file = path ? fopen(path, "we") : NULL;
    if (!file)
        return path ? STATUS_OPERATING_SYSTEM : STATUS_INVALID_VALUE;
    fputs("digraph dot {\n", file);
    for (unsigned i = 0; i < graph->nodes->len; i++) {
        const Node *node = graph->nodes->pdata[i];
        fprintf(file, "  %" G_GUINT64_FORMAT " [label=\"%s\"];\n", node->serial,
                label_of(&node->work));
        for (unsigned j = 0; j < node->dependencies->len; j++)
            fprintf(file, "  %" G_GUINT64_FORMAT " -> %" G_GUINT64_FORMAT ";\n",
                    ((const Node *)node->dependencies->pdata[j])->serial, node->serial);
    }
    fputs("}\n", file);
    return fclose(file) == 0 ? STATUS_OK : STATUS_OPERATING_SYSTEM;
}

BOTH(API, cudaGraphDebugDotPrint, cuGraphDebugDotPrint, (Graph * graph, const char *path),
     THEN(check_graph(context, graph), write_dot(graph, path)))

/* ---- User objects ---- */

BOTH(API, cudaUserObjectCreate, cuUserObjectCreate,
     (UserObject * *object, void *resource, HostFunction *destroy, unsigned count),
     user_object_create(context, resource, destroy, count, object))
BOTH(API, cudaUserObjectRetain, cuUserObjectRetain, (UserObject * object, unsigned count),
     user_object_count(context, object, count))
BOTH(API, cudaUserObjectRelease, cuUserObjectRelease, (UserObject * object, unsigned count),
     user_object_count(context, object, -(int64_t)count))
BOTH(API, cudaGraphRetainUserObject, cuGraphRetainUserObject,
     (Graph * graph, UserObject *object, unsigned count, unsigned flags),
     THEN(check_graph(context, graph),
          graph_retain_object(graph, object, count, flags == MOVE_REFERENCES)))
BOTH(API, cudaGraphReleaseUserObject, cuGraphReleaseUserObject,
     (Graph * graph, UserObject *object, unsigned count),
     THEN(check_graph(context, graph), graph_release_object(graph, object, count)))

/* ---- Executable graphs ---- */

static Status instantiate(const Context *context, GraphExec **exec, const Graph *graph,
                          unsigned long long flags)
{
    TRY(check_graph(context, graph));
    if (flags & INSTANTIATE_FOR_DEVICE)
        console_warn_of_program(
            "cudaGraphInstantiateFlagDeviceLaunch is ignored: only the host can launch a graph");
    return graph_exec_new(graph, flags, exec);
}

static Status instantiate_with(const Context *context, GraphExec **exec, const Graph *graph,
                               Instantiation *parameters)
{
    if (!parameters)
        return STATUS_INVALID_VALUE;
    Status status = instantiate(context, exec, graph, parameters->flags);
    parameters->bad_node = NULL;
    parameters->result = status == STATUS_OK ? 0 : INSTANTIATE_ERROR;
    return status;
}

static Status update(const Context *context, GraphExec *exec, const Graph *graph,
                     UpdateReport *report)
{
    TRY(check_exec(context, exec));
    TRY(check_graph(context, graph));
    TRY(GIVE(report, (UpdateReport){0}));
    report->result = graph_exec_update(exec, graph, &report->node);
    return report->result == UPDATE_DONE ? STATUS_OK : STATUS_GRAPH_EXEC_UPDATE_FAILURE;
}

/* The form of these two before CUDA 12, whose results are not in a struct. */
static Status instantiate_with_log(const Context *context, GraphExec **exec, const Graph *graph,
                                   Node **bad_node, char *log, size_t log_size)
{
    GIVE_IF_WANTED(bad_node, NULL);
    if (log_size > 0)
        GIVE_IF_WANTED(log, '\0');
    return instantiate(context, exec, graph, 0);
}

static Status update_without_report(const Context *context, GraphExec *exec, const Graph *graph,
                                    Node **bad_node, int *result)
{
    UpdateReport report = {0};
    Status status = update(context, exec, graph, &report);
    GIVE_IF_WANTED(bad_node, report.node);
    GIVE_IF_WANTED(result, report.result);
    return status;
}

static Status set_enabled(Node *node, bool enabled)
{
    if (node->work.kind > WORK_MEMSET)
        return STATUS_INVALID_VALUE;
    node->disabled = !enabled;
    return STATUS_OK;
}

RUNTIME_API(cudaGraphInstantiate, (GraphExec * *exec, Graph *graph, unsigned long long flags),
            instantiate(context, exec, graph, flags))
BOTH(API, cudaGraphInstantiateWithFlags, cuGraphInstantiateWithFlags,
     (GraphExec * *exec, Graph *graph, unsigned long long flags),
     instantiate(context, exec, graph, flags))
BOTH(ASYNC, cudaGraphInstantiateWithParams, cuGraphInstantiateWithParams,
     (GraphExec * *exec, Graph *graph, Instantiation *parameters),
     instantiate_with(context, exec, graph, parameters))
BOTH(API, cudaGraphExecDestroy, cuGraphExecDestroy, (GraphExec * exec),
     THEN(check_exec(context, exec), handle_remove(context, HANDLE_GRAPH_EXEC, exec)))
BOTH(API, cudaGraphExecGetFlags, cuGraphExecGetFlags, (GraphExec * exec, unsigned long long *flags),
     THEN(check_exec(context, exec), GIVE(flags, exec->flags)))
BOTH(API, cudaGraphExecUpdate, cuGraphExecUpdate_v2,
     (GraphExec * exec, Graph *graph, UpdateReport *report), update(context, exec, graph, report))
WITH_V2(DRIVER_API, cuGraphInstantiate,
        (GraphExec * *exec, Graph *graph, Node **bad_node, char *log, size_t log_size),
        instantiate_with_log(context, exec, graph, bad_node, log, log_size))
DRIVER_API(cuGraphExecUpdate, (GraphExec * exec, Graph *graph, Node **bad_node, int *result),
           update_without_report(context, exec, graph, bad_node, result))
BOTH(ASYNC, cudaGraphUpload, cuGraphUpload, (GraphExec * exec), check_exec(context, exec))
BOTH(ASYNC, cudaGraphLaunch, cuGraphLaunch, (GraphExec * exec, Stream *stream),
     THEN(check_exec(context, exec), graph_exec_launch(exec, STREAM(stream))))
BOTH(API, cudaGraphNodeSetEnabled, cuGraphNodeSetEnabled,
     (GraphExec * exec, Node *node, unsigned enabled),
     THEN(find_in_exec(context, exec, &node), set_enabled(node, enabled)))
BOTH(API, cudaGraphNodeGetEnabled, cuGraphNodeGetEnabled,
     (GraphExec * exec, Node *node, unsigned *enabled),
     THEN(find_in_exec(context, exec, &node), GIVE(enabled, !node->disabled)))
