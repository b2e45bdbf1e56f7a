// Stresses the plainest use of wgmma: one warpgroup, f16 tiles stored by its threads, no swizzle, no overlap.
#include <cuda_fp16.h>

#include "hopper.h"

constexpr int BLOCK = 128;
constexpr int TILE = 64;          // Edge of a block's output tile, and the depth staged at a time.
constexpr int PIECES = TILE / 8;  // 16-byte pieces in a row of a tile.

// d += A (64 x 16) * transpose(B (64 x 16))
__device__ void wgmma_64x64(float (&d)[32], uint64_t a, uint64_t b) {
  asm volatile("wgmma.mma_async.sync.aligned.m64n64k16.f32.f16.f16 {" FIRST_32 "}, %32, %33, 1, 1, 1, 0, 0;"
               : ACC32(d, 0) : "l"(a), "l"(b));
}

// C (m x n) = A (m x depth) * transpose(B (n x depth)); all are row-major.
__global__ void wgmma_gemm(const __half* a, const __half* b, float* c, int n, int depth) {
  // Each innermost array is a core matrix: the same piece of 8 consecutive rows.
  __shared__ alignas(128) uint4 tile_a[TILE / 8][PIECES][8], tile_b[TILE / 8][PIECES][8];
  constexpr int LEADING = sizeof tile_a[0][0], STRIDE = sizeof tile_a[0];
  a += blockIdx.y * TILE * depth;
  b += blockIdx.x * TILE * depth;
  float sum[32] = {};
  for (int base = 0; base < depth; base += TILE) {
#pragma unroll
    for (int first = 0; first < TILE; first += BLOCK / PIECES) {
      const int row = first + threadIdx.x / 64 * 8 + threadIdx.x % 8, piece = threadIdx.x / 8 % PIECES;
      tile_a[row / 8][piece][row % 8] = *(const uint4*)&a[row * depth + base + piece * 8];
      tile_b[row / 8][piece][row % 8] = *(const uint4*)&b[row * depth + base + piece * 8];
    }
    fence_async();
    __syncthreads();
    pin(sum);
    wgmma_fence();
#pragma unroll
    for (int piece = 0; piece < PIECES; piece += 2)
      wgmma_64x64(sum, descriptor(tile_a[0][piece], LEADING, STRIDE, SWIZZLE_NONE),
                  descriptor(tile_b[0][piece], LEADING, STRIDE, SWIZZLE_NONE));
    wgmma_commit();
    wgmma_wait<0>();
    pin(sum);
    __syncthreads();
  }
  c += blockIdx.y * TILE * n + blockIdx.x * TILE;
#pragma unroll
  for (int i = 0; i < 32; i += 2)
    *(float2*)&c[fragment_row(i) * n + fragment_col(i)] = make_float2(sum[i], sum[i + 1]);
}

int main(int argc, char** argv) {
  const bool cube = argc > 1 && std::strcmp(argv[1], "cube") == 0;  // The size that `make bench` times.
  const bool small = start_workload("wgmma_gemm", argc - cube, argv + cube);
  const int m = cube ? 2048 : small ? 128 : 1536, n = cube ? 2048 : small ? 192 : 1408;
  const int depth = cube ? 2048 : small ? 128 : 1280;

  Rng rng(203);
  const std::vector<__half> a = random_as<__half>(rng, m * depth, -1, 1);
  const std::vector<__half> b = random_as<__half>(rng, n * depth, -1, 1);
  const __half* d_a = to_device(a);
  const __half* d_b = to_device(b);
  float* d_c = device_alloc<float>(m * n);

  wgmma_gemm<<<dim3(n / TILE, m / TILE), BLOCK>>>(d_a, d_b, d_c, n, depth);

  const std::vector<float> c = to_host(d_c, m * n);
  for (int i = 0; i < m * n; i += small ? 1 : 211) {
    double want = 0;
    for (int k = 0; k < depth; k++) want += (float)a[i / n * depth + k] * (float)b[i % n * depth + k];
    expect_near("c", i, c[i], want, 1e-3);
  }
  return pass();
}
