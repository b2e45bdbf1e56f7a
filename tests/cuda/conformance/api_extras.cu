// Calls that fewer programs make: advice read back, attributes, user objects, and peers of one GPU.
#include "report.h"

__global__ void add(int *place, int amount)
{
    place[threadIdx.x] += amount;
}

#if CUDART_VERSION >= 13000
static const cudaMemLocation gpu = {cudaMemLocationTypeDevice, 0}, cpu = {cudaMemLocationTypeHost};
#else
static const int gpu = 0, cpu = cudaCpuDeviceId;
#endif

static void print_advice(const char *when, const char *start, size_t size)
{
    int values[4];
    for (int i = 0; i < 4; i++)
        MUST(cudaMemRangeGetAttribute(&values[i], 4, cudaMemRangeAttribute(i + 1), start, size));
    printf("%s: read mostly %d, preferred %d, accessed by %d, prefetched to %d\n", when, values[0],
           values[1], values[2], values[3]);
}

static void advice()
{
    const size_t half = 2 << 20;
    char *managed;
    int value;
    MUST(cudaMallocManaged(&managed, 2 * half));
    print_advice("new", managed, 2 * half);
    MUST(cudaMemAdvise(managed, half, cudaMemAdviseSetReadMostly, gpu));
    MUST(cudaMemAdvise(managed, 2 * half, cudaMemAdviseSetPreferredLocation, cpu));
    MUST(cudaMemAdvise(managed + half, half, cudaMemAdviseSetAccessedBy, gpu));
    MUST(cudaMemPrefetchAsync(managed, half, gpu, 0));
    MUST(cudaDeviceSynchronize());
    print_advice("first half", managed, half);
    print_advice("second half", managed + half, half);
    print_advice("both", managed, 2 * half);
    MUST(cudaMemAdvise(managed, half, cudaMemAdviseUnsetReadMostly, gpu));
    MUST(cudaMemAdvise(managed, half, cudaMemAdviseUnsetPreferredLocation, gpu));
    print_advice("unset", managed, half);
    SHOW(cudaMemRangeGetAttribute(&value, 2, cudaMemRangeAttributeReadMostly, managed, half));
    SHOW(cudaMemAdvise(managed, half, (cudaMemoryAdvise)99, gpu));
    SHOW(cudaMemAdvise(managed, 0, cudaMemAdviseSetReadMostly, gpu));
}

static void stream_attributes(int *memory)
{
    cudaStream_t stream, copy;
    cudaStreamAttrValue set = {}, got = {};
    set.accessPolicyWindow = {memory, 128, 0.5f, cudaAccessPropertyPersisting, cudaAccessPropertyStreaming};
    MUST(cudaStreamCreate(&stream));
    MUST(cudaStreamCreate(&copy));
    MUST(cudaStreamSetAttribute(stream, cudaStreamAttributeAccessPolicyWindow, &set));
    SHOW(cudaStreamCopyAttributes(copy, stream));
    MUST(cudaStreamGetAttribute(copy, cudaStreamAttributeAccessPolicyWindow, &got));
    SHOW(got.accessPolicyWindow.num_bytes);
}

static void user_objects(int *memory)
{
    static volatile int destroyed;
    cudaUserObject_t object;
    cudaGraph_t graph, clone;
    cudaGraphExec_t exec;
    MUST(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal));
    add<<<1, 32, 0, cudaStreamPerThread>>>(memory, 5);
    MUST(cudaStreamEndCapture(cudaStreamPerThread, &graph));
    SHOW(cudaUserObjectCreate(&object, nullptr, [](void *) { destroyed = 1; }, 1, cudaUserObjectNoDestructorSync));
    SHOW(cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove));
    SHOW(cudaGraphDebugDotPrint(graph, "/dev/null", 0));
    MUST(cudaGraphClone(&clone, graph));
    MUST(cudaGraphInstantiate(&exec, clone));
    MUST(cudaGraphDestroy(graph));
    MUST(cudaGraphDestroy(clone));
    MUST(cudaGraphLaunch(exec, 0));
    SHOW(fetch(memory));
    SHOW(destroyed);
    MUST(cudaGraphExecDestroy(exec));
    while (!destroyed)
        MUST(cudaDeviceSynchronize());
    SHOW(destroyed);
}

static void copies(int *memory)
{
    cudaMemcpy3DPeerParms peer = {};
    peer.srcPtr = {memory, 16, 16, 2};
    peer.dstPtr = {memory + 64, 32, 16, 2};
    peer.extent = {16, 2, 2};
    SHOW(cudaMemcpy3DPeer(&peer));
    SHOW(fetch(memory + 64 + 27) * 10 + fetch(memory + 64 + 28));
#if CUDART_VERSION >= 13000
    int values[] = {7, 8};
    void *to[] = {memory + 100, memory + 102};
    const void *from[] = {values, values + 1};
    size_t sizes[] = {4, 4}, first = 0;
    cudaMemcpyAttributes order = {cudaMemcpySrcAccessOrderDuringApiCall};
    MUST(cudaMemcpyBatchAsync(to, from, sizes, 2, &order, &first, 1, cudaStreamPerThread));
#else
    add<<<1, 1>>>(memory + 100, 7);
    add<<<1, 1>>>(memory + 102, 8);
#endif
    SHOW(fetch(memory + 100) * 10 + fetch(memory + 102));
}

static void misuse(int *memory)
{
    cudaEvent_t event;
    float time;
    size_t free_before, free_after, total;
    int *big, attribute;
    SHOW(cudaMemcpy(memory, &time, 4, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy(&time, memory, 4, cudaMemcpyHostToHost));
    SHOW(cudaMemcpy(memory, memory + 8, 4, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(memory, nullptr, 0, cudaMemcpyHostToDevice));
    SHOW(cudaMemset(nullptr, 0, 0));
    SHOW(cudaFree(memory + 1));
    SHOW(cudaMallocHost(&big, size_t(1) << 50));
    SHOW(cudaMallocManaged(&big, size_t(1) << 60));
    SHOW(cudaStreamDestroy(0));
    SHOW(cudaStreamDestroy(cudaStreamPerThread));
    SHOW(cudaEventDestroy(nullptr));
    SHOW(cudaEventRecord(nullptr));
    SHOW(cudaEventCreateWithFlags(&event, 0x100));
    MUST(cudaEventCreate(&event));
    SHOW(cudaEventSynchronize(event));
    SHOW(cudaEventElapsedTime(&time, event, event));
    SHOW(cudaLaunchHostFunc(0, nullptr, nullptr));
    SHOW(cudaLaunchKernel((void *)misuse, 1, 1, nullptr));
    SHOW(cudaLaunchKernel((void *)0, 1, 1, nullptr));
    SHOW(cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync));
    SHOW(cudaSetDeviceFlags(3));
    SHOW(cudaDeviceGetAttribute(&attribute, (cudaDeviceAttr)9999, 0));
    SHOW(cudaDeviceEnablePeerAccess(0, 0));
    SHOW(cudaDeviceSetCacheConfig((cudaFuncCache)9));
    SHOW(cudaGetSymbolSize(&total, &time));
    MUST(cudaMemGetInfo(&free_before, &total));
    MUST(cudaMalloc(&big, (100 << 20) + 1));
    MUST(cudaMemGetInfo(&free_after, &total));
    SHOW((free_before - free_after) >> 20);
}

int main()
{
    int *memory;
    MUST(cudaMalloc(&memory, 128 * sizeof *memory));
    MUST(cudaMemset(memory, 0, 128 * sizeof *memory));
    advice();
    stream_attributes(memory);
    user_objects(memory);
    copies(memory);
    misuse(memory);
}
