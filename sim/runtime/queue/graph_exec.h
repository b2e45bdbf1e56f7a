/* graph_exec.h: a graph made ready to launch. It is a snapshot: later changes to the graph do not
 * reach it, nor do changes to it reach launches that are already queued.
 *
 * An executable graph is a handle. The caller must have checked it.
 */
#pragma once

#include "sim/runtime/queue/stream.h"

typedef struct graph_exec {
    Graph *graph;
    unsigned long long flags;
    Task *last; /* the end of its latest launch, which the next must wait for */
} GraphExec;

/* As cudaGraphExecUpdateResult. */
typedef enum {
    UPDATE_DONE,
    UPDATE_TOPOLOGY_CHANGED = 2,
    UPDATE_NODE_TYPE_CHANGED,
} UpdateResult;

Status graph_exec_new(const Graph *graph, unsigned long long flags, GraphExec **exec);
Status graph_exec_launch(GraphExec *exec, Stream *handle);

/* Copies every node's work from a graph of the same topology. If the graphs differ, it changes
 * nothing, and sets `error_node` to the first node of `graph` that differs, if one can be named. */
UpdateResult graph_exec_update(GraphExec *exec, const Graph *graph, Node **error_node);
