// A tensor-core matrix multiply whose operands pass through padded tiles in shared memory.
#include <cuda_fp16.h>
#include <mma.h>

#include "../workloads/workload.h"

namespace wmma = nvcuda::wmma;

constexpr int F = 16, TILE = 64, DEPTH = 32, PAD = 8, BLOCK = 128;

// All three are row-major. A warp computes 2 x 2 fragments.
__global__ void wmma_staged(const half* a, const half* b, float* c, int n) {
  __shared__ __align__(32) half tile_a[TILE][DEPTH + PAD], tile_b[DEPTH][TILE + PAD];
  const int warp = threadIdx.x / 32, y = warp / 2 * 2 * F, x = warp % 2 * 2 * F;
  const int top = blockIdx.y * TILE, left = blockIdx.x * TILE;
  wmma::fragment<wmma::accumulator, F, F, F, float> sum[2][2];
  for (int i = 0; i < 4; i++) wmma::fill_fragment(sum[i / 2][i % 2], 0.0f);
  for (int first = 0; first < n; first += DEPTH) {
    for (int part = 0; part < TILE * DEPTH / 8 / BLOCK; part++) {
      const int i = 8 * (part * BLOCK + threadIdx.x);
      *(int4*)&tile_a[i / DEPTH][i % DEPTH] =
          *(const int4*)&a[(top + i / DEPTH) * n + first + i % DEPTH];
      *(int4*)&tile_b[i / TILE][i % TILE] =
          *(const int4*)&b[(first + i / TILE) * n + left + i % TILE];
    }
    __syncthreads();
    for (int k = 0; k < DEPTH; k += F) {
      wmma::fragment<wmma::matrix_a, F, F, F, half, wmma::row_major> part_a[2];
      wmma::fragment<wmma::matrix_b, F, F, F, half, wmma::row_major> part_b[2];
      for (int i = 0; i < 2; i++) {
        wmma::load_matrix_sync(part_a[i], &tile_a[y + i * F][k], DEPTH + PAD);
        wmma::load_matrix_sync(part_b[i], &tile_b[k][x + i * F], TILE + PAD);
      }
      for (int i = 0; i < 2; i++)
        for (int j = 0; j < 2; j++) wmma::mma_sync(sum[i][j], part_a[i], part_b[j], sum[i][j]);
    }
    __syncthreads();
  }
  for (int i = 0; i < 2; i++)
    for (int j = 0; j < 2; j++)
      wmma::store_matrix_sync(c + (top + y + i * F) * n + left + x + j * F, sum[i][j], n,
                              wmma::mem_row_major);
}

int main(int argc, char** argv) {
  const int n = start_workload("wmma_staged", argc, argv) ? 128 : 1024;
  // Small whole numbers keep every sum exact.
  const std::vector<int> a = Rng(55).ints(n * n, 8), b = Rng(56).ints(n * n, 8);
  const std::vector<half> half_a(a.begin(), a.end()), half_b(b.begin(), b.end());
  float* d_c = device_alloc<float>(n * n);
  wmma_staged<<<dim3(n / TILE, n / TILE), BLOCK>>>(to_device(half_a), to_device(half_b), d_c, n);
  const std::vector<float> c = to_host(d_c, n * n);
  for (int i = 0; i < n * n; i += 101) {
    int want = 0;
    for (int k = 0; k < n; k++) want += a[i / n * n + k] * b[k * n + i % n];
    expect_near("c", i, c[i], want, 0);
  }
  return pass();
}
