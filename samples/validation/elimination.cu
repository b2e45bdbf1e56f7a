// A step of Gaussian elimination, and the update of the trailing matrix in a blocked LU.
#include "../workloads/workload.h"

constexpr int TILE = 16;

// Leaves the pivot's row and column as they are.
__global__ void eliminate(float* a, int n, int pivot) {
  const int col = pivot + 1 + blockIdx.x * blockDim.x + threadIdx.x;
  const int row = pivot + 1 + blockIdx.y * blockDim.y + threadIdx.y;
  if (row < n && col < n)
    a[row * n + col] -= a[row * n + pivot] / a[pivot * n + pivot] * a[pivot * n + col];
}

__global__ void update_trailing(float* a, int n) {
  __shared__ float left[TILE][TILE], top[TILE][TILE];
  const int x = threadIdx.x, y = threadIdx.y;
  const int col = (blockIdx.x + 1) * TILE + x, row = (blockIdx.y + 1) * TILE + y;
  left[y][x] = a[row * n + x];
  top[y][x] = a[y * n + col];
  __syncthreads();
  float sum = 0;
  for (int k = 0; k < TILE; k++) sum += left[y][k] * top[k][x];
  a[row * n + col] -= sum;
}

int main(int argc, char** argv) {
  const int n = start_workload("elimination", argc, argv) ? 96 : 1792;
  std::vector<float> a = Rng(45).floats(n * n, 1, 2);
  float* d_a = to_device(a);
  const dim3 block(TILE, TILE);
  eliminate<<<dim3(n / TILE, n / TILE), block>>>(d_a, n, 0);
  update_trailing<<<dim3(n / TILE - 1, n / TILE - 1), block>>>(d_a, n);

  for (int row = 1; row < n; row++)
    for (int col = 1; col < n; col++) a[row * n + col] -= a[row * n] / a[0] * a[col];
  const std::vector<float> got = to_host(d_a, n * n);
  for (int i = 0; i < n * n; i += 7) {
    double want = a[i];
    if (i / n >= TILE && i % n >= TILE)
      for (int k = 0; k < TILE; k++) want -= a[i / n * n + k] * a[k * n + i % n];
    expect_near("a", i, got[i], want, 1e-4);
  }
  return pass();
}
