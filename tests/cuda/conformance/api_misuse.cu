// What CUDA forbids of graphs that allocate or free memory, and of limits that a kernel has used.
#include "report.h"

__device__ void *kept_on_device;

__global__ void plain() {}

__global__ void use_heap(bool really)
{
    if (really)
        free(kept_on_device = malloc(4));
}

__global__ void give_back(void *memory)
{
    free(memory);
}

__global__ void say(bool really)
{
    if (really)
        printf("said\n");
}

static cudaStream_t stream;

template <typename Work> static cudaGraph_t capture(Work work)
{
    cudaGraph_t graph;
    MUST(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    work();
    MUST(cudaStreamEndCapture(stream, &graph));
    return graph;
}

static void copy_and_edit(const char *kind, cudaGraph_t graph)
{
    cudaGraph_t clone, parent;
    cudaGraphExec_t first, second;
    cudaGraphNode_t child, extra, last;
    puts(kind);
    SHOW(cudaGraphClone(&clone, graph));
    MUST(cudaGraphCreate(&parent, 0));
    SHOW(cudaGraphAddChildGraphNode(&child, parent, nullptr, 0, graph));
    SHOW(cudaGraphAddEmptyNode(&extra, graph, nullptr, 0));
    SHOW(cudaGraphAddEmptyNode(&last, graph, &extra, 1));
    SHOW(cudaGraphRemoveDependencies(graph, &extra, &last, nullptr, 1));
    SHOW(cudaGraphDestroyNode(last));
    SHOW(cudaGraphInstantiate(&first, graph));
    SHOW(cudaGraphInstantiate(&second, graph));
    MUST(cudaGraphExecDestroy(first));
    SHOW(cudaGraphInstantiate(&first, graph));
    MUST(cudaGraphExecDestroy(first));
}

static void graph_memory()
{
    int *kept, *brief;
    cudaGraph_t allocating = capture([&] { MUST(cudaMallocAsync(&kept, 4, stream)); });
    cudaGraph_t freeing = capture([&] { MUST(cudaFreeAsync(kept, stream)); });
    cudaGraph_t balanced = capture([&] {
        MUST(cudaMallocAsync(&brief, 4, stream));
        MUST(cudaFreeAsync(brief, stream));
    });
    copy_and_edit("a graph that allocates", allocating);
    copy_and_edit("a graph that frees", freeing);
    copy_and_edit("a graph that does both", balanced);

    cudaGraphExec_t allocate, release, both;
    MUST(cudaGraphInstantiate(&allocate, allocating));
    MUST(cudaGraphInstantiate(&release, freeing));
    MUST(cudaGraphInstantiate(&both, balanced));
    puts("launched twice");
    SHOW(cudaGraphLaunch(both, stream));
    SHOW(cudaGraphLaunch(both, stream));
    SHOW(cudaGraphLaunch(allocate, stream));
    SHOW(cudaGraphLaunch(allocate, stream));
    SHOW(cudaStreamSynchronize(stream));
    SHOW(cudaGraphLaunch(allocate, stream));
    puts("after each way to free");
    SHOW(cudaFreeAsync(kept, stream));
    SHOW(cudaGraphLaunch(allocate, stream));
    SHOW(cudaFree(kept));
    SHOW(cudaGraphLaunch(allocate, stream));
    SHOW(cudaGraphLaunch(release, stream));
    SHOW(cudaGraphLaunch(allocate, stream));
    puts("freed twice");
    SHOW(cudaGraphLaunch(release, stream));
    SHOW(cudaGraphLaunch(release, stream));
    SHOW(cudaStreamSynchronize(stream));

    puts("instantiated again while the memory is in use");
    MUST(cudaGraphLaunch(allocate, stream));
    MUST(cudaGraphExecDestroy(allocate));
    SHOW(cudaGraphInstantiate(&allocate, allocating));
    SHOW(cudaGraphLaunch(allocate, stream));
    SHOW(cudaFree(kept));

    puts("freed on launch");
    MUST(cudaGraphExecDestroy(allocate));
    MUST(cudaGraphInstantiate(&allocate, allocating, cudaGraphInstantiateFlagAutoFreeOnLaunch));
    SHOW(cudaGraphLaunch(allocate, stream));
    SHOW(cudaGraphLaunch(allocate, stream));
    SHOW(cudaFree(kept));
}

static void change_limits(const char *when)
{
    size_t heap, output;
    puts(when);
    MUST(cudaDeviceGetLimit(&heap, cudaLimitMallocHeapSize));
    MUST(cudaDeviceGetLimit(&output, cudaLimitPrintfFifoSize));
    SHOW(cudaDeviceSetLimit(cudaLimitMallocHeapSize, heap));
    SHOW(cudaDeviceSetLimit(cudaLimitMallocHeapSize, heap + (1 << 20)));
    SHOW(cudaDeviceSetLimit(cudaLimitPrintfFifoSize, output));
    SHOW(cudaDeviceSetLimit(cudaLimitPrintfFifoSize, output + (1 << 20)));
    MUST(cudaDeviceGetLimit(&heap, cudaLimitMallocHeapSize));
    SHOW(heap);
    MUST(cudaDeviceReset());
}

static void late_limits()
{
    cudaFuncAttributes attributes;
    plain<<<1, 1>>>();
    change_limits("after a plain kernel");
    MUST(cudaFuncGetAttributes(&attributes, use_heap));
    change_limits("after a look at a kernel that has malloc");
    use_heap<<<1, 1>>>(true);
    change_limits("after a kernel that calls malloc");
    use_heap<<<1, 1>>>(false);
    change_limits("after a kernel that could have called malloc");
    give_back<<<1, 1>>>(nullptr);
    change_limits("after a kernel that calls free");
    say<<<1, 1>>>(false);
    change_limits("after a kernel that could have called printf");
    change_limits("after a reset");
}

int main()
{
    MUST(cudaStreamCreate(&stream));
    graph_memory();
    late_limits();
}
