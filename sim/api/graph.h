/* graph.h: checks on the handles of graphs. CUDA calls a bad one an invalid value. */
#pragma once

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

/* Turns a node of a graph into the copy that an executable graph has of it. */
static inline Status find_in_exec(const Context *context, const GraphExec *exec, Node **node)
{
    TRY(check_exec(context, exec));
    TRY(check_node(context, *node));
    *node = graph_find_copy(exec->graph, *node);
    return *node ? STATUS_OK : STATUS_INVALID_VALUE;
}
