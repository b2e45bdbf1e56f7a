// A separable blur: along rows from a shared tile with halos, then down columns through L1.
#include "../workloads/workload.h"

constexpr int RADIUS = 4, TAPS = 2 * RADIUS + 1, BLOCK = 128, ROWS_A_THREAD = 4;
__constant__ float weights[TAPS];

__global__ void blur_rows(const float* in, float* out, int n) {
  __shared__ float tile[BLOCK + 2 * RADIUS];
  const int first = blockIdx.x * BLOCK, row = blockIdx.y;
  for (int i = threadIdx.x; i < BLOCK + 2 * RADIUS; i += BLOCK) {
    const int col = first + i - RADIUS;
    tile[i] = col >= 0 && col < n ? in[row * n + col] : 0;
  }
  __syncthreads();
  float sum = 0;
  for (int k = 0; k < TAPS; k++) sum += weights[k] * tile[threadIdx.x + k];
  out[row * n + first + threadIdx.x] = sum;
}

__global__ void blur_columns(const float* __restrict__ in, float* __restrict__ out, int n) {
  const int col = blockIdx.x * blockDim.x + threadIdx.x;
  const int first = (blockIdx.y * blockDim.y + threadIdx.y) * ROWS_A_THREAD;
  for (int i = 0; i < ROWS_A_THREAD; i++) {
    float sum = 0;
    for (int k = 0; k < TAPS; k++)
      sum += weights[k] * in[min(max(first + i + k - RADIUS, 0), n - 1) * n + col];
    out[(first + i) * n + col] = sum;
  }
}

int main(int argc, char** argv) {
  const int n = start_workload("separable", argc, argv) ? 128 : 1792;
  const std::vector<float> in = Rng(48).floats(n * n, 0, 1), taps = Rng(49).floats(TAPS, 0, 0.2f);
  CHECK(cudaMemcpyToSymbol(weights, taps.data(), sizeof weights));
  float *d_rows = device_alloc<float>(n * n), *d_out = device_alloc<float>(n * n);
  blur_rows<<<dim3(n / BLOCK, n), BLOCK>>>(to_device(in), d_rows, n);
  blur_columns<<<dim3(n / 32, n / 8 / ROWS_A_THREAD), dim3(32, 8)>>>(d_rows, d_out, n);
  const std::vector<float> out = to_host(d_out, n * n);
  for (int i = 0; i < n * n; i += 37) {
    double want = 0;
    for (int k = 0; k < TAPS * TAPS; k++) {
      const int row = std::clamp(i / n + k / TAPS - RADIUS, 0, n - 1);
      const int col = i % n + k % TAPS - RADIUS;
      if (col >= 0 && col < n) want += taps[k / TAPS] * taps[k % TAPS] * in[row * n + col];
    }
    expect_near("out", i, out[i], want, 1e-5);
  }
  return pass();
}
