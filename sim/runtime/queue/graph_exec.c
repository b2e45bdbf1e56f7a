/* graph_exec.c: launching a graph queues a task for each of its nodes. */
#include "sim/runtime/queue/graph_exec.h"

enum { FLAG_AUTO_FREE_ON_LAUNCH = 1, FLAG_USE_NODE_PRIORITY = 8 };

static bool is_acyclic(const Graph *graph)
{
    g_autoptr(GPtrArray) order = graph_order(graph);
    for (unsigned i = 0; order && i < order->len; i++) {
        const Work *work = &((const Node *)order->pdata[i])->work;
        if (work->kind == WORK_GRAPH && !is_acyclic(work->graph))
            return false;
    }
    return order;
}

static void free_exec(void *data)
{
    GraphExec *exec = data;
    graph_keep_objects_until(exec->graph, exec->last);
    graph_free(exec->graph);
    task_assign(&exec->last, NULL);
    g_free(exec);
}

/* Two executable graphs would allocate or free the same addresses. */
static bool is_memory_instantiated(const Graph *graph)
{
    for (unsigned i = 0; i < graph->nodes->len; i++) {
        const Node *node = graph->nodes->pdata[i];
        if (!node_manages_memory(node))
            continue;
        g_autoptr(GPtrArray) execs = handle_objects(graph->context, HANDLE_GRAPH_EXEC);
        for (unsigned j = 0; j < execs->len; j++)
            if (graph_find_copy(((const GraphExec *)execs->pdata[j])->graph, node))
                return true;
        break; /* an instantiation that has a later such node has this one too */
    }
    return false;
}

Status graph_exec_new(const Graph *graph, unsigned long long flags, GraphExec **made)
{
    if (!made || !is_acyclic(graph))
        return STATUS_INVALID_VALUE;
    if (is_memory_instantiated(graph))
        return STATUS_NOT_SUPPORTED;
    GraphExec *exec = *made = g_new(GraphExec, 1);
    *exec = (GraphExec){graph_clone(graph), flags, NULL};
    graph_set_owned(exec->graph, true);
    handle_add(graph->context, HANDLE_GRAPH_EXEC, exec, exec, free_exec);
    return STATUS_OK;
}

static Task *queue_graph(const GraphExec *exec, const Graph *graph, const Stream *stream,
                         Task *start);

/* Queues a node after `start` and its own dependencies. Returns the task that ends the node. */
static Task *queue_node(const GraphExec *exec, const Node *node, const Stream *stream, Task *start,
                        GHashTable *tasks)
{
    Context *context = stream->context;
    Work work = node->disabled ? NO_WORK : node->work;
    if (work.kind == WORK_LAUNCH && !(exec->flags & FLAG_USE_NODE_PRIORITY))
        work.launch.has_priority = false;
    g_autoptr(Task) task = task_new(&work, stream->id, stream->priority);
    task_depend_on(task, start);
    for (unsigned i = 0; i < node->dependencies->len; i++)
        task_depend_on(task, g_hash_table_lookup(tasks, node->dependencies->pdata[i]));
    if (work.kind == WORK_WAIT && handle_find(context, HANDLE_EVENT, work.event))
        task_depend_on(task, event_task(work.event));
    if (work.kind == WORK_RECORD && handle_find(context, HANDLE_EVENT, work.event))
        event_set_task(work.event, task);
    task_commit(context->timeline, task);
    return work.kind == WORK_GRAPH ? queue_graph(exec, work.graph, stream, task)
                                   : g_steal_pointer(&task);
}

static Task *queue_graph(const GraphExec *exec, const Graph *graph, const Stream *stream,
                         Task *start)
{
    g_autoptr(GPtrArray) order = graph_order(graph);
    g_autoptr(GHashTable) tasks =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)task_unref);
    Task *end = task_new(&NO_WORK, stream->id, 0);
    task_depend_on(end, start);
    for (unsigned i = 0; i < order->len; i++) {
        Task *task = queue_node(exec, order->pdata[i], stream, start, tasks);
        g_hash_table_insert(tasks, order->pdata[i], task);
        task_depend_on(end, task);
    }
    task_commit(stream->context->timeline, end);
    return end;
}

/* Whether a free node has something to free before its graph's launch. */
static bool is_allocated(const Context *context, const void *pointer)
{
    const Buffer *buffer = handle_find(context, HANDLE_BUFFER, pointer);
    return g_hash_table_contains(context->pools->graph_allocations, pointer) ||
           (buffer && buffer->pool != context->pools->graphs);
}

/* Whether a launch would allocate only what is free, and free only what is allocated. `own` gathers
 * the launch's own allocations, whose nodes are always made before those that free them. */
static bool is_memory_ready(const GraphExec *exec, const Graph *graph, GHashTable *own)
{
    const Context *context = graph->context;
    for (unsigned i = 0; i < graph->nodes->len; i++) {
        const Work *work = &((const Node *)graph->nodes->pdata[i])->work;
        bool ready = true;
        if (work->kind == WORK_ALLOCATE) {
            void *pointer = buffer_pointer(work->buffer);
            g_hash_table_add(own, pointer);
            ready = exec->flags & FLAG_AUTO_FREE_ON_LAUNCH || !is_allocated(context, pointer);
        } else if (work->kind == WORK_FREE) {
            ready =
                g_hash_table_contains(own, work->pointer) || is_allocated(context, work->pointer);
        } else if (work->kind == WORK_GRAPH) {
            ready = is_memory_ready(exec, work->graph, own);
        }
        if (!ready)
            return false;
    }
    return true;
}

Status graph_exec_launch(GraphExec *exec, Stream *handle)
{
    Context *context = exec->graph->context;
    TRY(timeline_make_room(context->timeline));
    Stream *stream;
    TRY(stream_find(context, handle, &stream));
    if (stream->branch.capture)
        return capture_invalidate(stream->branch.capture, STATUS_CAPTURE_UNSUPPORTED);
    g_autoptr(GHashTable) own = g_hash_table_new(NULL, NULL);
    if (!is_memory_ready(exec, exec->graph, own))
        return STATUS_INVALID_VALUE;
    TRY(stream_wait_for_task(stream, exec->last));
    g_autoptr(Task) end = queue_graph(exec, exec->graph, stream, stream->last);
    task_assign(&exec->last, end);
    return stream_wait_for_task(stream, end);
}

/* Compares two graphs' topologies, pairing their nodes in the order of creation. */
static UpdateResult compare(const Graph *old, const Graph *new, Node **error_node)
{
    if (old->nodes->len != new->nodes->len)
        return UPDATE_TOPOLOGY_CHANGED;
    g_autoptr(GHashTable) partners = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < old->nodes->len; i++)
        g_hash_table_insert(partners, old->nodes->pdata[i], new->nodes->pdata[i]);

    for (unsigned i = 0; i < old->nodes->len; i++) {
        const Node *was = old->nodes->pdata[i];
        Node *is = *error_node = new->nodes->pdata[i];
        if (was->dependencies->len != is->dependencies->len)
            return UPDATE_TOPOLOGY_CHANGED;
        for (unsigned j = 0; j < was->dependencies->len; j++)
            if (g_hash_table_lookup(partners, was->dependencies->pdata[j]) !=
                is->dependencies->pdata[j])
                return UPDATE_TOPOLOGY_CHANGED;
        if (was->work.kind != is->work.kind)
            return UPDATE_NODE_TYPE_CHANGED;
        UpdateResult inner = is->work.kind == WORK_GRAPH
                                 ? compare(was->work.graph, is->work.graph, error_node)
                                 : UPDATE_DONE;
        if (inner != UPDATE_DONE)
            return inner;
    }
    *error_node = NULL;
    return UPDATE_DONE;
}

UpdateResult graph_exec_update(GraphExec *exec, const Graph *graph, Node **error_node)
{
    *error_node = NULL;
    UpdateResult result = compare(exec->graph, graph, error_node);
    for (unsigned i = 0; result == UPDATE_DONE && i < graph->nodes->len; i++)
        node_set_work(exec->graph->nodes->pdata[i], &((const Node *)graph->nodes->pdata[i])->work);
    for (unsigned i = 0; result == UPDATE_DONE && i < graph->objects->len; i++)
        if (!g_ptr_array_find(exec->graph->objects, graph->objects->pdata[i], NULL))
            graph_retain_object(exec->graph, graph->objects->pdata[i], 1, false);
    return result;
}
