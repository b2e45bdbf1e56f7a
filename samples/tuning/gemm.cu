// One matrix product, C = A B, at each step of docs/tuning.md: `gemm STEP`, from 0 to 4.
#include <cuda_fp16.h>
#include <mma.h>

#include <cstdio>
#include <cstdlib>

constexpr int N = 256; // every matrix is N by N, row after row

template <bool LANES_ALONG_ROWS> __global__ void direct(const float *a, const float *b, float *c)
{
    const int across = blockIdx.x * 32 + threadIdx.x, down = blockIdx.y * 8 + threadIdx.y;
    const int row = LANES_ALONG_ROWS ? down : across, column = LANES_ALONG_ROWS ? across : down;
    float sum = 0;
    for (int k = 0; k < N; k++)
        sum += a[row * N + k] * b[k * N + column];
    c[row * N + column] = sum;
}

// A block of 16 by 16 threads stages its operands in shared memory. Each has EACH by EACH results.
template <int EACH> __global__ void tiled(const float *a, const float *b, float *c)
{
    constexpr int TILE = 16 * EACH, DEPTH = 32;
    __shared__ __align__(16) float a_tile[TILE][DEPTH], b_tile[DEPTH][TILE];
    const int top = blockIdx.y * TILE, left = blockIdx.x * TILE;
    const int thread = threadIdx.y * 16 + threadIdx.x;
    const int row = threadIdx.y * EACH, column = threadIdx.x * EACH;
    float sums[EACH][EACH] = {};
    for (int first = 0; first < N; first += DEPTH) {
        for (int part = 0; part < TILE * DEPTH; part += 256) {
            const int i = part + thread;
            a_tile[i / DEPTH][i % DEPTH] = a[(top + i / DEPTH) * N + first + i % DEPTH];
            b_tile[i / TILE][i % TILE] = b[(first + i / TILE) * N + left + i % TILE];
        }
        __syncthreads();
#pragma unroll
        for (int k = 0; k < DEPTH; k++)
            for (int y = 0; y < EACH; y++)
                for (int x = 0; x < EACH; x++)
                    sums[y][x] += a_tile[row + y][k] * b_tile[k][column + x];
        __syncthreads();
    }
    for (int y = 0; y < EACH; y++)
        for (int x = 0; x < EACH; x++)
            c[(top + row + y) * N + left + column + x] = sums[y][x];
}

// The same tile of 64 by 64 in half precision. Each of 8 warps has 16 by 32 results.
__global__ void tensor(const half *a, const half *b, float *c)
{
    using namespace nvcuda::wmma;
    constexpr int TILE = 64, PITCH = TILE + 8;
    __shared__ __align__(32) half a_tile[TILE][PITCH], b_tile[TILE][PITCH];
    const int top = blockIdx.y * TILE, left = blockIdx.x * TILE;
    const int row = threadIdx.x / 64 * 16, column = threadIdx.x / 32 % 2 * 32;
    fragment<matrix_a, 16, 16, 16, half, row_major> from_a;
    fragment<matrix_b, 16, 16, 16, half, row_major> from_b;
    fragment<accumulator, 16, 16, 16, float> sums[2];
    for (auto &sum : sums)
        fill_fragment(sum, 0);
    for (int first = 0; first < N; first += TILE) {
        for (int part = 0; part < TILE; part += 32) {
            const int y = part + threadIdx.x / 8, x = threadIdx.x % 8 * 8;
            *(int4 *)&a_tile[y][x] = *(const int4 *)&a[(top + y) * N + first + x];
            *(int4 *)&b_tile[y][x] = *(const int4 *)&b[(first + y) * N + left + x];
        }
        __syncthreads();
        for (int k = 0; k < TILE; k += 16) {
            load_matrix_sync(from_a, &a_tile[row][k], PITCH);
            for (int i = 0; i < 2; i++) {
                load_matrix_sync(from_b, &b_tile[k][column + 16 * i], PITCH);
                mma_sync(sums[i], from_a, from_b, sums[i]);
            }
        }
        __syncthreads();
    }
    for (int i = 0; i < 2; i++)
        store_matrix_sync(&c[(top + row) * N + left + column + 16 * i], sums[i], N, mem_row_major);
}

// Small whole numbers, so that every step's result is exact.
static int element(int index, int seed) { return (index * seed + index / N) % 7 - 3; }

template <typename T> static T *matrix(int seed)
{
    static T host[N * N];
    T *device;
    for (int i = 0; i < N * N; i++)
        host[i] = (float)element(i, seed);
    cudaMalloc(&device, sizeof host);
    cudaMemcpy(device, host, sizeof host, cudaMemcpyHostToDevice);
    return device;
}

int main(int argc, char **argv)
{
    const int step = argc > 1 ? atoi(argv[1]) : 0;
    static float result[N * N];
    float *c;
    cudaMalloc(&c, sizeof result);
    if (step <= 1)
        (step ? direct<true> : direct<false>)<<<dim3(N / 32, N / 8), dim3(32, 8)>>>(matrix<float>(3), matrix<float>(5), c);
    else if (step == 2)
        tiled<1><<<dim3(N / 16, N / 16), dim3(16, 16)>>>(matrix<float>(3), matrix<float>(5), c);
    else if (step == 3)
        tiled<4><<<dim3(N / 64, N / 64), dim3(16, 16)>>>(matrix<float>(3), matrix<float>(5), c);
    else
        tensor<<<dim3(N / 64, N / 64), 256>>>(matrix<half>(3), matrix<half>(5), c);
    cudaMemcpy(result, c, sizeof result, cudaMemcpyDeviceToHost);
    for (int i = 0; i < N * N; i += 61) {
        int sum = 0;
        for (int k = 0; k < N; k++)
            sum += element(i / N * N + k, 3) * element(k * N + i % N, 5);
        if (result[i] != sum)
            return printf("FAIL gemm: element %d is %g, not %d\n", i, result[i], sum), 1;
    }
    puts("PASS gemm");
}
