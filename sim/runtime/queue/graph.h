/* graph.h: work and the order among it, kept to be launched many times. See graph_exec.h for that.
 *
 * Graphs and nodes are handles. These functions take only live ones, but for lists of nodes, which
 * they check.
 */
#pragma once

#include "sim/runtime/queue/user_object.h"

typedef struct graph {
    Context *context;
    GPtrArray *nodes;   /* in the order of their making */
    GPtrArray *objects; /* a UserObject for each reference that the graph holds */
    bool owned;         /* by a node, an executable graph or a capture, and not by the program */
} Graph;

typedef struct node {
    Graph *graph;
    Work work;               /* it owns a child graph */
    GPtrArray *dependencies; /* the nodes that it follows */
    uint64_t serial;
    uint64_t origin; /* the serial of the node that it is a copy of */
    bool disabled;
    void **argument_pointers; /* for the program to read a launch's arguments through, or NULL */
} Node;

Graph *graph_new(Context *context);
Graph *graph_clone(const Graph *graph);

/* Passes a graph to the program, or takes it from it. */
void graph_set_owned(Graph *graph, bool owned);

/* For the owner of a graph. */
void graph_free(Graph *graph);

/* Gives the graph references to a user object, of the program's own if `move`; or drops them. */
Status graph_retain_object(Graph *graph, UserObject *object, unsigned count, bool move);
Status graph_release_object(Graph *graph, UserObject *object, unsigned count);

/* Keeps the user objects of the graph and its children until the task is done. */
void graph_keep_objects_until(const Graph *graph, Task *task);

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

/* The copy that a clone has of `original`, or NULL. */
Node *graph_find_copy(const Graph *clone, const Node *original);

/* The nodes, each after all that it follows; NULL if there is a cycle. The caller frees the array.
 */
GPtrArray *graph_order(const Graph *graph);
