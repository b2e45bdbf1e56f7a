/* graph.c: a graph is an array of nodes, and each node has an array of its dependencies. */
#include "sim/runtime/queue/graph.h"

static Work copy_work(const Work *work)
{
    Work copy = work_copy(work);
    if (work->kind == WORK_GRAPH) {
        copy.graph = graph_clone(work->graph);
        graph_set_owned(copy.graph, true);
    }
    return copy;
}

static void clear_work(Node *node)
{
    if (node->work.kind == WORK_GRAPH)
        graph_free(node->work.graph);
    work_clear(&node->work);
    g_clear_pointer(&node->argument_pointers, g_free);
}

static void free_node(void *data)
{
    Node *node = data;
    handle_remove(node->graph->context, HANDLE_GRAPH_NODE, node);
    clear_work(node);
    g_ptr_array_unref(node->dependencies);
    g_free(node);
}

static void destroy_graph(void *data)
{
    Graph *graph = data;
    g_ptr_array_unref(graph->nodes);
    for (unsigned i = 0; i < graph->objects->len; i++)
        user_object_count(graph->context, graph->objects->pdata[i], -1);
    g_ptr_array_unref(graph->objects);
    g_free(graph);
}

void graph_set_owned(Graph *graph, bool owned)
{
    graph->owned = owned;
    handle_add(graph->context, HANDLE_GRAPH, graph, graph, owned ? NULL : destroy_graph);
}

Graph *graph_new(Context *context)
{
    Graph *graph = g_new(Graph, 1);
    graph->context = context;
    graph->nodes = g_ptr_array_new_with_free_func(free_node);
    graph->objects = g_ptr_array_new();
    graph_set_owned(graph, false);
    return graph;
}

void graph_free(Graph *graph)
{
    graph_set_owned(graph, false);
    handle_remove(graph->context, HANDLE_GRAPH, graph);
}

static Node *add_node(Graph *graph, const Work *work)
{
    Node *node = g_new0(Node, 1);
    node->graph = graph;
    node->work = copy_work(work);
    node->dependencies = g_ptr_array_new();
    node->serial = ++graph->context->serial;
    g_ptr_array_add(graph->nodes, node);
    handle_add(graph->context, HANDLE_GRAPH_NODE, node, node, NULL);
    return node;
}

Graph *graph_clone(const Graph *graph)
{
    Graph *clone = graph_new(graph->context);
    g_autoptr(GHashTable) copies = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < graph->nodes->len; i++) {
        Node *node = graph->nodes->pdata[i], *copy = add_node(clone, &node->work);
        copy->origin = node->serial;
        g_hash_table_insert(copies, node, copy);
    }
    for (unsigned i = 0; i < graph->nodes->len; i++) {
        const Node *node = graph->nodes->pdata[i];
        Node *copy = clone->nodes->pdata[i];
        for (unsigned j = 0; j < node->dependencies->len; j++)
            g_ptr_array_add(copy->dependencies,
                            g_hash_table_lookup(copies, node->dependencies->pdata[j]));
    }
    for (unsigned i = 0; i < graph->objects->len; i++)
        graph_retain_object(clone, graph->objects->pdata[i], 1, false);
    return clone;
}

Status graph_retain_object(Graph *graph, UserObject *object, unsigned count, bool move)
{
    TRY(user_object_count(graph->context, object, count));
    for (unsigned i = 0; i < count; i++)
        g_ptr_array_add(graph->objects, object);
    return move ? user_object_count(graph->context, object, -(int64_t)count) : STATUS_OK;
}

Status graph_release_object(Graph *graph, UserObject *object, unsigned count)
{
    int64_t held = 0;
    while (held < count && g_ptr_array_remove_fast(graph->objects, object))
        held++;
    return user_object_count(graph->context, object, -held);
}

void graph_keep_objects_until(const Graph *graph, Task *task)
{
    for (unsigned i = 0; i < graph->objects->len; i++)
        if (handle_find(graph->context, HANDLE_USER_OBJECT, graph->objects->pdata[i]))
            user_object_keep_until(graph->objects->pdata[i], task);
    for (unsigned i = 0; i < graph->nodes->len; i++) {
        const Work *work = &((const Node *)graph->nodes->pdata[i])->work;
        if (work->kind == WORK_GRAPH)
            graph_keep_objects_until(work->graph, task);
    }
}

bool node_manages_memory(const Node *node)
{
    const Work *work = &node->work;
    return work->kind == WORK_ALLOCATE || work->kind == WORK_FREE ||
           (work->kind == WORK_GRAPH && graph_check_no_memory_nodes(work->graph) != STATUS_OK);
}

Status graph_check_no_memory_nodes(const Graph *graph)
{
    for (unsigned i = 0; i < graph->nodes->len; i++)
        if (node_manages_memory(graph->nodes->pdata[i]))
            return STATUS_NOT_SUPPORTED;
    return STATUS_OK;
}

bool graph_has_nodes(const Graph *graph, Node *const *nodes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!nodes || !handle_find(graph->context, HANDLE_GRAPH_NODE, nodes[i]) ||
            nodes[i]->graph != graph)
            return false;
    return true;
}

Status graph_add(Graph *graph, const Work *work, Node *const *dependencies, size_t count,
                 Node **added)
{
    if (!added || !graph_has_nodes(graph, dependencies, count))
        return STATUS_INVALID_VALUE;
    Node *node = add_node(graph, work);
    for (size_t i = 0; i < count; i++)
        if (!g_ptr_array_find(node->dependencies, dependencies[i], NULL))
            g_ptr_array_add(node->dependencies, dependencies[i]);
    *added = node;
    return STATUS_OK;
}

void graph_remove(Node *node)
{
    GPtrArray *nodes = node->graph->nodes;
    for (unsigned i = 0; i < nodes->len; i++)
        g_ptr_array_remove(((Node *)nodes->pdata[i])->dependencies, node);
    g_ptr_array_remove(nodes, node);
}

Status graph_set_edges(Graph *graph, Node *const *from, Node *const *to, size_t count, bool present)
{
    if (!graph_has_nodes(graph, from, count) || !graph_has_nodes(graph, to, count))
        return STATUS_INVALID_VALUE;
    if (!present)
        TRY(graph_check_no_memory_nodes(graph));
    for (size_t i = 0; i < count; i++) {
        if (from[i] == to[i] || g_ptr_array_find(to[i]->dependencies, from[i], NULL) == present)
            return STATUS_INVALID_VALUE;
        if (present)
            g_ptr_array_add(to[i]->dependencies, from[i]);
        else
            g_ptr_array_remove(to[i]->dependencies, from[i]);
    }
    return STATUS_OK;
}

Status node_set_work(Node *node, const Work *work)
{
    if (work->kind != node->work.kind)
        return STATUS_INVALID_VALUE;
    Work copy = copy_work(work);
    clear_work(node);
    node->work = copy;
    return STATUS_OK;
}

Node *graph_find_copy(const Graph *clone, const Node *original)
{
    for (unsigned i = 0; i < clone->nodes->len; i++) {
        Node *node = clone->nodes->pdata[i];
        if (node->origin == original->serial)
            return node;
    }
    return NULL;
}

static bool all_placed(const GPtrArray *nodes, GHashTable *placed)
{
    for (unsigned i = 0; i < nodes->len; i++)
        if (!g_hash_table_contains(placed, nodes->pdata[i]))
            return false;
    return true;
}

GPtrArray *graph_order(const Graph *graph)
{
    /* Nodes are nearly always created after their dependencies, so one pass is usually enough. */
    g_autoptr(GPtrArray) order = g_ptr_array_new();
    g_autoptr(GHashTable) placed = g_hash_table_new(NULL, NULL);
    while (order->len < graph->nodes->len) {
        unsigned before_pass = order->len;
        for (unsigned i = 0; i < graph->nodes->len; i++) {
            Node *node = graph->nodes->pdata[i];
            if (all_placed(node->dependencies, placed) && g_hash_table_add(placed, node))
                g_ptr_array_add(order, node);
        }
        if (order->len == before_pass)
            return NULL;
    }
    return g_steal_pointer(&order);
}
