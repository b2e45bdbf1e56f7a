/* graph.h: a CUDA graph: nodes of work, and the dependencies among them. graph_exec.h launches it.
 *
 * Graphs and nodes are handles. The caller must have checked a single one, but these functions
 * check lists of nodes themselves.
 */
#pragma once

#include "sim/runtime/queue/user_object.h"

typedef struct graph {
    Context *context;
    GPtrArray *nodes;   /* in the order of creation */
    GPtrArray *objects; /* a UserObject for each reference that the graph holds */
    bool owned;         /* by a node, an executable graph or a capture, and not by the program */
} Graph;

typedef struct node {
    Graph *graph;
    Work work;               /* if this is a child graph, the node owns it */
    GPtrArray *dependencies; /* the nodes that must finish before this one starts */
    uint64_t serial;
    uint64_t origin; /* the serial of the node that it is a copy of */
    bool disabled;
    void **argument_pointers; /* to a launch's arguments, once the program has asked for them */
} Node;

Graph *graph_new(Context *context);
Graph *graph_clone(const Graph *graph);

/* Sets whether something in the runtime owns the graph. The program cannot destroy one that is
 * owned. */
void graph_set_owned(Graph *graph, bool owned);

/* Destroys an owned graph. Only its owner calls this. */
void graph_free(Graph *graph);

/* These add or drop the graph's references to a user object. With `move`, the references are taken
 * from the program's own. */
Status graph_retain_object(Graph *graph, UserObject *object, unsigned count, bool move);
Status graph_release_object(Graph *graph, UserObject *object, unsigned count);

/* Keeps the user objects of the graph and its children until the task is done. */
void graph_keep_objects_until(const Graph *graph, Task *task);

/* Whether the node, or its child graph, allocates or frees memory. */
bool node_manages_memory(const Node *node);

/* STATUS_NOT_SUPPORTED if any node does. Such a graph's addresses are its own for good, so CUDA
 * lets the program neither copy it nor remove its nodes and edges. */
Status graph_check_no_memory_nodes(const Graph *graph);

/* Whether all of the list are nodes of the graph. */
bool graph_has_nodes(const Graph *graph, Node *const *nodes, size_t count);

/* Adds a node with a copy of the work, and of its graph if it has one. */
Status graph_add(Graph *graph, const Work *work, Node *const *dependencies, size_t count,
                 Node **node);
void graph_remove(Node *node);

/* Adds or removes the edges from each of `from` to the same of `to`. */
Status graph_set_edges(Graph *graph, Node *const *from, Node *const *to, size_t count,
                       bool present);

/* Replaces a node's work with other work of the same kind. */
Status node_set_work(Node *node, const Work *work);

/* The clone's copy of the node `original`, or NULL. */
Node *graph_find_copy(const Graph *clone, const Node *original);

/* The nodes in topological order, or NULL if there is a cycle. The caller frees the array. */
GPtrArray *graph_order(const Graph *graph);
