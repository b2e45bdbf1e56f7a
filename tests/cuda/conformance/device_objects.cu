// C++ on the device: the heap, virtual functions, the stack, generic pointers, and a failed assert.
#include "report.h"

#include <alloca.h>
#include <cassert>
#include <cstring>

struct Shape {
    __device__ virtual unsigned area() const = 0;
    __device__ virtual ~Shape() {}
};
struct Named {
    unsigned tag = 5;
    __device__ virtual unsigned name() const { return tag; }
};
struct Square : Shape {
    unsigned side;
    __device__ Square(unsigned side) : side(side) {}
    __device__ unsigned area() const override { return side * side; }
};
struct Frame : Named, Square {
    unsigned *freed;
    __device__ Frame(unsigned side, unsigned *freed) : Square(side), freed(freed) {}
    __device__ unsigned area() const override { return Square::area() - name(); }
    __device__ ~Frame() { atomicAdd(freed, side); }
};

__device__ Shape *shapes[48];

__global__ void make_shapes(unsigned *freed)
{
    unsigned t = threadIdx.x;
    shapes[t] = t % 3 ? new Square(t) : new Frame(t + 3, freed);
}

__global__ void use_shapes(unsigned *out)
{
    Shape *shape = shapes[47 - threadIdx.x];
    out[1 + threadIdx.x] = shape->area();
    delete shape;
}

struct Tree {
    Tree *sides[2];
    unsigned key;
};

__device__ void insert(Tree **place, unsigned key)
{
    if (*place)
        return insert(&(*place)->sides[key > (*place)->key], key);
    *place = (Tree *)memset(malloc(sizeof(Tree)), 0, sizeof(Tree));
    (*place)->key = key;
}

__device__ unsigned fell(Tree *tree, unsigned hash)
{
    if (!tree)
        return hash;
    hash = fell(tree->sides[1], fell(tree->sides[0], hash) * 33 + tree->key);
    free(tree);
    return hash;
}

__global__ void trees(unsigned *out)
{
    Tree *root = nullptr;
    for (unsigned i = 0; i < threadIdx.x % 9; i++)
        insert(&root, (i + threadIdx.x) * 37 % 11);
    out[threadIdx.x] = fell(root, 1) + (malloc(1 << 30) != nullptr);
}

struct Record {
    char letter;
    double weight;
    short small[5];
    unsigned low : 3, high : 20;
};

__device__ __noinline__ Record revise(Record record, signed char step, bool twice, float2 scale)
{
    record.letter += step;
    record.weight *= twice ? scale.x : scale.y;
    record.small[record.low % 5] -= step;
    record.high = record.high * 9 + record.low++;
    return record;
}

__device__ __forceinline__ void summarize(unsigned *out, const Record &record, const Record &start)
{
    unsigned *scratch = (unsigned *)alloca(4 * (threadIdx.x % 5 + 1));
    for (int i = 0; i <= threadIdx.x % 5; i++)
        scratch[i] = record.small[i] + start.small[4 - i];
    out[threadIdx.x] = scratch[threadIdx.x % 5 / 2] + record.letter + record.high + int(record.weight);
}

__global__ void by_value(unsigned *out, const __grid_constant__ Record start)
{
    Record record = revise(start, -100, threadIdx.x & 1, {2, 0.5f});
    if (threadIdx.x % 3)
        record = revise(record, threadIdx.x, false, {1, 0.25f});
    summarize(out, record, start);
}

// nvcc 13.0 compiles this wrongly: in its PTX, each turn revises `start` and not `record`. The
// expected output is the hardware's for that PTX. The next kernel has the loop as it was meant.
__global__ void in_a_loop(unsigned *out, const __grid_constant__ Record start)
{
    Record record = start;
    for (int i = 0; i <= threadIdx.x % 7; i++)
        record = revise(record, -i - 100, i & 1, {2, 0.5f});
    summarize(out, record, start);
}

__global__ void in_a_loop_from_memory(unsigned *out, const Record *start)
{
    Record record = *start;
    for (int i = 0; i <= threadIdx.x % 7; i++)
        record = revise(record, -i - 100, i & 1, {2, 0.5f});
    summarize(out, record, *start);
}

__device__ unsigned in_global[4] = {1, 2, 3, 4};
__constant__ unsigned in_constant[4] = {10, 20, 30, 40};
__device__ const char *words[] = {"warp", "block", "grid"};
__device__ unsigned *into_global = in_global + 2;

__device__ __noinline__ unsigned read_any(const unsigned *place)
{
    return *place * 16 + __isGlobal(place) + 2 * __isShared(place) + 4 * __isLocal(place);
}

__global__ void generic(unsigned *out)
{
    __shared__ unsigned in_shared[32];
    unsigned t = threadIdx.x, in_local[4] = {t, t + 1, t + 2, t + 3};
    in_shared[t] = 100 + t;
    __syncwarp();
    const unsigned *places[] = {in_global, in_shared, in_local};
    char copy[7] = {};
    memcpy(copy + 1, words[t % 3], 4);
    out[t] = read_any(places[t % 3] + t / 8) + read_any(in_constant + t % 4) / 16 + *into_global +
             copy[t % 7] * 4096;
}

__global__ void wide(unsigned *out, unsigned long long seed)
{
    __int128 big = (__int128)(seed + threadIdx.x) * (long long)(seed * (threadIdx.x + 3));
    big = big / (threadIdx.x + 7) + big % 1000003 + (big >> (threadIdx.x * 3));
    out[threadIdx.x] = unsigned(big) ^ unsigned(big >> 80) ^ __float_as_uint(float(big));
}

__global__ void insist(unsigned limit)
{
    assert(threadIdx.x < limit);
}

int main()
{
    Results out;
    MUST(cudaDeviceSetLimit(cudaLimitStackSize, 4096));
    make_shapes<<<1, 48>>>(out);
    use_shapes<<<1, 48>>>(out);
    out.print("virtual functions", 49);
    trees<<<1, 40>>>(out);
    out.print("trees", 40);
    Record *start;
    MUST(cudaMallocManaged(&start, sizeof *start));
    *start = {'a', 1000, {1, 2, 3, 4, 5}, 6, 77};
    by_value<<<1, 35>>>(out, *start);
    out.print("by value", 35);
    in_a_loop<<<1, 35>>>(out, *start);
    out.print("by value, in a divergent loop", 35);
    in_a_loop_from_memory<<<1, 35>>>(out, start);
    out.print("from memory, in a divergent loop", 35);
    generic<<<1, 32>>>(out);
    out.print("generic", 32);
    wide<<<1, 40>>>(out, 0x9e3779b97f4a7c15);
    out.print("128 bits", 40);
    insist<<<1, 4>>>(4);
    SHOW(cudaDeviceSynchronize());
    insist<<<1, 4>>>(3);
    SHOW(cudaDeviceSynchronize());
}
