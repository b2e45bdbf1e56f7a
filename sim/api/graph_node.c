/* graph_node.c: the entry points that give a graph's nodes their work, and that read it back.
 *
 * Each kind of node has one function that turns CUDA's parameters into Work. The calls that add a
 * node, change one, and change one in an executable graph are all made from that.
 */
#include "sim/api/copy.h"
#include "sim/api/entry.h"
#include "sim/api/graph.h"
#include "sim/api/launch.h"
#include "sim/api/registry.h"
#include "sim/runtime/allocator.h"
#include "sim/runtime/queue/cluster_shape.h"

static Status kernel_work(Context *context, const KernelNode *node, Work *work)
{
    if (!node)
        return STATUS_INVALID_VALUE;
    Launch launch = {.grid = node->grid,
                     .block = node->block,
                     .dynamic_shared_bytes = node->dynamic_shared_bytes};
    TRY(registry_function(context, node->function, &launch.function));
    return work_launch(context, launch, node->arguments, node->extra, work);
}

static Status memset_work(const Context *context, const MemsetNode *node, Work *work)
{
    if (!node)
        return STATUS_INVALID_VALUE;
    return work_memset(context, region_rows(node->to, node->pitch),
                       (Extent){node->width * node->value_bytes, node->height, 1}, node->value,
                       node->value_bytes, work);
}

static Status host_work(const Context *context G_GNUC_UNUSED, const HostNode *node, Work *work)
{
    return node ? work_host_call((HostCall){.function = node->function, .user = node->user}, work)
                : STATUS_INVALID_VALUE;
}

static Status moved_child_work(const Context *context, Graph *child, Work *work)
{
    TRY(check_graph(context, child));
    return GIVE(work, ((Work){WORK_GRAPH, .graph = child}));
}

static Status child_work(const Context *context, Graph *child, Work *work)
{
    TRY(check_graph(context, child));
    TRY(graph_check_no_memory_nodes(child));
    return moved_child_work(context, child, work);
}

static Status event_work(const Context *context, WorkKind kind, Event *event, Work *work)
{
    TRY(handle_check(context, HANDLE_EVENT, event));
    return GIVE(work, ((Work){kind, .event = event}));
}

static Status allocation_work(Context *context, AllocationNode *node, Work *work)
{
    if (!node)
        return STATUS_INVALID_VALUE;
    TRY(memory_allocation_work(context, node->size, work));
    node->pointer = buffer_pointer(work->buffer);
    return STATUS_OK;
}

static Status any_work(Context *context, AnyNode *node, Work *work)
{
    switch (node ? node->type : -1) {
    case WORK_LAUNCH:
        return kernel_work(context, &node->kernel, work);
    case WORK_COPY:
        return copy_3d_work(context, &node->copy.parameters, work);
    case WORK_MEMSET:
        return memset_work(context, &node->fill, work);
    case WORK_HOST_CALL:
        return host_work(context, &node->host, work);
    case WORK_GRAPH:
        return (node->child.is_moved ? moved_child_work : child_work)(context, node->child.graph,
                                                                      work);
    case WORK_EMPTY:
        return STATUS_OK;
    case WORK_WAIT:
    case WORK_RECORD:
        return event_work(context, node->type, node->handle, work);
    case WORK_ALLOCATE:
        return allocation_work(context, &node->allocation, work);
    case WORK_FREE:
        return work_free(context, node->handle, work);
    case -1:
        return STATUS_INVALID_VALUE;
    default:
        console_warn_of_program(
            "cudaGraphAddNode: conditional and semaphore nodes are not supported");
        return STATUS_NOT_SUPPORTED;
    }
}

static Status set(const Context *context, const GraphExec *exec, Node *node, Work *work)
{
    TRY(exec ? find_in_exec(context, exec, &node) : check_node(context, node));
    if (work->kind == WORK_LAUNCH && node->work.kind == WORK_LAUNCH) {
        work->launch.cooperative = node->work.launch.cooperative;
        work->launch.programmatic = node->work.launch.programmatic;
        if (!work->launch.cluster.x)
            work->launch.cluster = node->work.launch.cluster;
        TRY(cluster_resolve(context, work->launch.function, work->launch.grid,
                            &work->launch.cluster));
        work->launch.has_priority = node->work.launch.has_priority;
        work->launch.priority = node->work.launch.priority;
        work->launch.has_carveout = node->work.launch.has_carveout;
        if (work->launch.has_carveout)
            work->launch.carveout_pct = node->work.launch.carveout_pct;
    }
    return node_set_work(node, work);
}

static Status set_attribute(const Context *context, Launch *launch, int id,
                            const LaunchValue *value)
{
    Launch changed = *launch;
    TRY(launch_set_attribute(&changed, id, value));
    TRY(cluster_resolve(context, changed.function, changed.grid, &changed.cluster));
    return GIVE(launch, changed);
}

static Status add(const Context *context, Graph *graph, const Work *work, Node *const *dependencies,
                  size_t count, Node **node)
{
    TRY(check_graph(context, graph));
    return graph_add(graph, work, dependencies, count, node);
}

/* These macros define the entry points that add a node and set its parameters. They call `make`
 * with the context, the further arguments, and the work to fill in. */
#define ADDER(name, parameters, make, ...)                                                         \
    RUNTIME_API(name,                                                                              \
                (Node * *node, Graph * graph, Node *const *dependencies, size_t count,             \
                 WITHOUT_PARENTHESES parameters),                                                  \
                THEN(make(context, __VA_ARGS__, &call.work),                                       \
                     add(context, graph, &call.work, dependencies, count, node)))

#define SETTERS(name, parameters, make, ...)                                                       \
    RUNTIME_API(                                                                                   \
        cudaGraph##name, (Node * node, WITHOUT_PARENTHESES parameters),                            \
        THEN(make(context, __VA_ARGS__, &call.work), set(context, NULL, node, &call.work)))        \
    EXEC_SETTER(name, parameters, make, __VA_ARGS__)

#define EXEC_SETTER(name, parameters, make, ...)                                                   \
    RUNTIME_API(cudaGraphExec##name,                                                               \
                (GraphExec * exec, Node * node, WITHOUT_PARENTHESES parameters),                   \
                THEN(THEN(check_exec(context, exec), make(context, __VA_ARGS__, &call.work)),      \
                     set(context, exec, node, &call.work)))

#define NODE_KIND(add_name, set_name, ...)                                                         \
    ADDER(cudaGraphAdd##add_name, __VA_ARGS__) SETTERS(set_name, __VA_ARGS__)

NODE_KIND(KernelNode, KernelNodeSetParams, (const KernelNode *kernel), kernel_work, kernel)
NODE_KIND(MemcpyNode, MemcpyNodeSetParams, (const Copy3D *copy), copy_3d_work, copy)
NODE_KIND(MemcpyNode1D, MemcpyNodeSetParams1D,
          (void *to, const void *from, size_t size, Direction direction), copy_1d_work, to, from,
          size, direction)
NODE_KIND(MemcpyNodeToSymbol, MemcpyNodeSetParamsToSymbol,
          (const void *symbol, const void *from, size_t size, size_t offset, Direction direction),
          copy_symbol_work, true, symbol, offset, from, size, direction)
NODE_KIND(MemcpyNodeFromSymbol, MemcpyNodeSetParamsFromSymbol,
          (void *to, const void *symbol, size_t size, size_t offset, Direction direction),
          copy_symbol_work, false, symbol, offset, to, size, direction)
NODE_KIND(MemsetNode, MemsetNodeSetParams, (const MemsetNode *fill), memset_work, fill)
NODE_KIND(HostNode, HostNodeSetParams, (const HostNode *host), host_work, host)
NODE_KIND(EventRecordNode, EventRecordNodeSetEvent, (Event * event), event_work, WORK_RECORD, event)
NODE_KIND(EventWaitNode, EventWaitNodeSetEvent, (Event * event), event_work, WORK_WAIT, event)

ADDER(cudaGraphAddChildGraphNode, (Graph * child), child_work, child)
EXEC_SETTER(ChildGraphNodeSetParams, (Graph * child), child_work, child)
ADDER(cudaGraphAddMemAllocNode, (AllocationNode * allocation), allocation_work, allocation)
ADDER(cudaGraphAddMemFreeNode, (void *pointer), work_free, pointer)
RUNTIME_API(cudaGraphAddEmptyNode,
            (Node * *node, Graph *graph, Node *const *dependencies, size_t count),
            add(context, graph, &NO_WORK, dependencies, count, node))

ADDER(abi12_cudaGraphAddNode, (AnyNode * any), any_work, any)
REVISED_API(cudaGraphAddNode,
            (Node * *node, Graph *graph, Node *const *dependencies, const EdgeData *data,
             size_t count, AnyNode *any),
            THEN(THEN(accept_edge_data(data, count), any_work(context, any, &call.work)),
                 add(context, graph, &call.work, dependencies, count, node)))
SETTERS(NodeSetParams, (AnyNode * any), any_work, any)

/* ---- Reading back ---- */

static KernelNode describe_kernel(Node *node)
{
    const Launch *launch = &node->work.launch;
    const Entry *entry = launch->function->entry;
    if (!node->argument_pointers) {
        char *arguments = (char *)g_bytes_get_data(launch->arguments, NULL);
        node->argument_pointers = g_new(void *, entry->parameter_count);
        for (uint32_t i = 0; i < entry->parameter_count; i++)
            node->argument_pointers[i] = arguments + entry->parameters[i].offset;
    }
    const void *stub = launch->function->host_stub;
    return (KernelNode){
        stub ? stub : launch->function, launch->grid, launch->block, launch->dynamic_shared_bytes,
        node->argument_pointers,        NULL};
}

static CopyEnd describe_end(CopyRegion region, Extent extent)
{
    size_t height =
        region.pitch && region.slice_pitch ? region.slice_pitch / region.pitch : extent.y;
    return (CopyEnd){.memory = {region.start, region.pitch, extent.x, height}};
}

static_assert((int)COPY_HOST_TO_HOST == DIRECTION_HOST_TO_HOST &&
                  (int)COPY_HOST_TO_DEVICE == DIRECTION_HOST_TO_DEVICE &&
                  (int)COPY_DEVICE_TO_HOST == DIRECTION_DEVICE_TO_HOST &&
                  (int)COPY_DEVICE_TO_DEVICE == DIRECTION_DEVICE_TO_DEVICE,
              "describe_copy gives the program a CopyKind as its cudaMemcpyKind");

static Copy3D describe_copy(const Transfer *copy)
{
    return (Copy3D){describe_end(copy->from, copy->extent), describe_end(copy->to, copy->extent),
                    copy->extent, (int)copy->kind};
}

static MemsetNode describe_memset(const Transfer *fill)
{
    return (MemsetNode){fill->to.start,
                        fill->to.pitch,
                        fill->value,
                        fill->value_bytes,
                        fill->extent.x / fill->value_bytes,
                        fill->extent.y};
}

static AllocationNode describe_allocation(const Buffer *buffer)
{
    return (AllocationNode){.pool = {.allocation_type = 1, .location = {LOCATION_DEVICE, 0}},
                            .size = buffer->allocation->size,
                            .pointer = buffer_pointer(buffer)};
}

static Status check_kind(const Context *context, const Node *node, WorkKind kind)
{
    TRY(check_node(context, node));
    return node->work.kind == kind ? STATUS_OK : STATUS_INVALID_VALUE;
}

#define GETTER(name, kind, Type, ...)                                                              \
    RUNTIME_API(cudaGraph##name, (Node * node, Type * result),                                     \
                THEN(check_kind(context, node, kind), GIVE(result, (__VA_ARGS__))))

GETTER(KernelNodeGetParams, WORK_LAUNCH, KernelNode, describe_kernel(node))
GETTER(MemcpyNodeGetParams, WORK_COPY, Copy3D, describe_copy(&node->work.transfer))
GETTER(MemsetNodeGetParams, WORK_MEMSET, MemsetNode, describe_memset(&node->work.transfer))
GETTER(HostNodeGetParams, WORK_HOST_CALL, HostNode,
       (HostNode){node->work.host_call.function, node->work.host_call.user})
GETTER(ChildGraphNodeGetGraph, WORK_GRAPH, Graph *, node->work.graph)
GETTER(EventRecordNodeGetEvent, WORK_RECORD, Event *, node->work.event)
GETTER(EventWaitNodeGetEvent, WORK_WAIT, Event *, node->work.event)
GETTER(MemAllocNodeGetParams, WORK_ALLOCATE, AllocationNode, describe_allocation(node->work.buffer))
GETTER(MemFreeNodeGetParams, WORK_FREE, void *, node->work.pointer)

RUNTIME_API(cudaGraphKernelNodeGetAttribute, (Node * node, int id, LaunchValue *value),
            THEN(check_kind(context, node, WORK_LAUNCH),
                 GIVE(value, launch_get_attribute(&node->work.launch, id))))
RUNTIME_API(cudaGraphKernelNodeSetAttribute, (Node * node, int id, const LaunchValue *value),
            THEN(check_kind(context, node, WORK_LAUNCH),
                 set_attribute(context, &node->work.launch, id, value)))
