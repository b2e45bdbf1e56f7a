/* graph.h: checks the handles of graphs. For a bad one, CUDA returns "invalid value" and not
 * "invalid handle". */
#pragma once

#include "sim/api/abi.h"
#include "sim/runtime/queue/graph_exec.h"

static inline Status check_graph(const Context *context, const Graph *graph)
{
    return handle_find(context, HANDLE_GRAPH, graph) ? STATUS_OK : STATUS_INVALID_VALUE;
}

static inline Status check_node(const Context *context, const Node *node)
{
    return handle_find(context, HANDLE_GRAPH_NODE, node) ? STATUS_OK : STATUS_INVALID_VALUE;
}

static inline Status check_exec(const Context *context, const GraphExec *exec)
{
    return handle_find(context, HANDLE_GRAPH_EXEC, exec) ? STATUS_OK : STATUS_INVALID_VALUE;
}

/* Replaces `node` with the executable graph's copy of it. */
static inline Status find_in_exec(const Context *context, const GraphExec *exec, Node **node)
{
    TRY(check_exec(context, exec));
    TRY(check_node(context, *node));
    *node = graph_find_copy(exec->graph, *node);
    return *node ? STATUS_OK : STATUS_INVALID_VALUE;
}

/* Every edge is a full dependency, so this warns if one of these asks for less. `data` may be NULL.
 */
Status accept_edge_data(const EdgeData *data, size_t count);
