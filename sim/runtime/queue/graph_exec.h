/* graph_exec.h: a graph made ready to launch. It is a snapshot: later changes to the graph do not
 * reach it, nor do changes to it reach launches that are already queued.
 *
 * An executable graph is a handle. These functions take only live ones.
 */
#pragma once

#include "sim/runtime/queue/stream.h"

typedef struct graph_exec {
    Graph *graph;
    unsigned long long flags;
    Task *last; /* its launches run one after another */
} GraphExec;

/* As cudaGraphExecUpdateResult. */
typedef enum {
    UPDATE_DONE,
    UPDATE_TOPOLOGY_CHANGED = 2,
    UPDATE_NODE_TYPE_CHANGED,
} UpdateResult;

Status graph_exec_new(const Graph *graph, unsigned long long flags, GraphExec **exec);
Status graph_exec_launch(GraphExec *exec, Stream *handle);

/* Takes every node's work from a graph of the same shape, or else changes nothing and sets
 * `culprit` to that graph's first node that differs, if one can be named. */
UpdateResult graph_exec_update(GraphExec *exec, const Graph *graph, Node **error_node);
